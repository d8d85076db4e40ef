import type { Trouble } from '@slipway/contracts';
import { formatAge, formatDuration } from '@slipway/presentation';
import type { Branch } from '../terminal/tree';

/** No line for no text. */
export const note = (text: string | false | undefined): Branch[] => (text ? [{ text }] : []);

export function troubleNote(trouble: Trouble | undefined, kind: 'Trouble' | 'Warning' = 'Trouble'): Branch[] {
  if (!trouble) return [];
  return [{ text: `${kind} (${trouble.code}): ${trouble.message}`, children: note(`Fix: ${trouble.fix}`) }];
}

const toSeconds = (timestamp: string) => timestamp.replace(/\.\d+/, '');

export const describePast = (at: string, nowMs: number) => `${toSeconds(at)} (${formatAge(at, nowMs)} ago)`;

export function describeExpiry(at: string, nowMs: number): string {
  const leftMs = Date.parse(at) - nowMs;
  return leftMs > 0 ? `expires ${toSeconds(at)} (in ${formatDuration(leftMs)})` : `EXPIRED ${describePast(at, nowMs)}`;
}
