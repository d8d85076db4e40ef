import type { agentLogPage, LogLine } from '@slipway/contracts';
import type * as z from 'zod';

export type PageRequest = z.infer<typeof agentLogPage.request>;
export type Page = z.infer<typeof agentLogPage.reply>;

/** Escaping can make a text six times as long, and each line gains a time and a source. A message holds 1 MiB. */
export const PAGE_BYTES = 128 * 1024;
export const PAGE_LINES = 1_000;

const LINE_CHARACTERS = 8_192;

export function lineOf(atMs: number, source: string, text: string): LogLine {
  const clipped = text.length > LINE_CHARACTERS ? `${text.slice(0, LINE_CHARACTERS)}…` : text;
  return { at: new Date(atMs).toISOString(), source: source.slice(0, 128), text: clipped };
}
