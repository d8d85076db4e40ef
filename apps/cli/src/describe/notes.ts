import type { Diagnosis, Trouble } from '@slipway/contracts';
import { formatAge, formatDuration } from '@slipway/presentation';
import type { Branch } from '../terminal/tree';

/** No line for no text. */
export const note = (text: string | false | undefined): Branch[] => (text ? [{ text }] : []);

export function troubleNote(trouble: Trouble | undefined, kind: 'Trouble' | 'Warning' = 'Trouble'): Branch[] {
  if (!trouble) return [];
  return [{ text: `${kind} (${trouble.code}): ${trouble.message}`, children: note(`Fix: ${trouble.fix}`) }];
}

interface Diagnosed {
  readonly detail?: string | undefined;
  readonly trouble?: Trouble | undefined;
  readonly diagnosis?: Diagnosis | undefined;
}

/** On what it waits and since when. An older server gives only the first. */
export function waitNote({ detail, diagnosis }: Diagnosed, nowMs: number): Branch[] {
  if (diagnosis?.waitingFor === undefined) return note(detail);
  return note(`${diagnosis.waitingFor.replace(/\.$/, '')}, since ${describePast(diagnosis.since, nowMs)}`);
}

/** The cause and the fix. A usual cause is given once among siblings, which share `told`. */
export function causeNote(
  { trouble, diagnosis }: Diagnosed,
  told: Set<string>,
  kind?: 'Trouble' | 'Warning',
): Branch[] {
  if (trouble || !diagnosis) return troubleNote(trouble, kind);
  const { confidence, code, message, fix, waitingFor } = diagnosis;
  if (confidence !== 'usual') {
    return [
      {
        text: `${waitingFor === undefined ? 'Warning' : 'Likely cause'} (${code}): ${message}`,
        children: note(`Fix: ${fix}`),
      },
    ];
  }
  if (told.has(message)) return [];
  told.add(message);
  return [{ text: `Usual cause: ${message}`, children: note(fix) }];
}

const toSeconds = (timestamp: string) => timestamp.replace(/\.\d+/, '');

export const describePast = (at: string, nowMs: number) => `${toSeconds(at)} (${formatAge(at, nowMs)} ago)`;

export function describeExpiry(at: string, nowMs: number): string {
  const leftMs = Date.parse(at) - nowMs;
  return leftMs > 0 ? `expires ${toSeconds(at)} (in ${formatDuration(leftMs)})` : `EXPIRED ${describePast(at, nowMs)}`;
}
