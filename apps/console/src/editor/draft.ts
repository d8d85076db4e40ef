import type { PlanBase } from '@slipway/contracts';
import { structuredPatch } from 'diff';
import { parseAllDocuments } from 'yaml';

export interface Draft {
  /** The revision that the edit started from, or null for a new cluster. */
  readonly base: PlanBase | null;
  readonly original: string;
  readonly text: string;
}

const SOURCE = 'cluster.yaml';

export const bodyOf = (text: string) => ({ sources: [{ name: SOURCE, text }] });

export const isInDraft = ({ file = SOURCE }: { file?: string }) => file === SOURCE;

export const isSameBase = (a: PlanBase | null, b: PlanBase | null) =>
  a?.uid === b?.uid && a?.generation === b?.generation;

/** The name for a new cluster's routes. Where the text has none that fits a path, the server will say what is wrong. */
export function nameIn(text: string): string {
  const name = parseAllDocuments(text)
    .find((document) => document.get('kind') === 'Cluster')
    ?.getIn(['metadata', 'name']);
  return typeof name === 'string' && /^[a-z0-9]+([.-]+[a-z0-9]+)*$/.test(name) ? name : 'unnamed';
}

const MOST_CHANGED_LINES = 2_000;

/**
 * The same edit, made to a newer revision. Undefined if the two changed the same lines or their neighbours. Both are
 * placed by the original's line numbers: a search for an edit's context could find it in another group.
 */
export function carryOver({ original, text }: Draft, newer: string): string | undefined {
  const [mine, theirs] = [text, newer].map(
    (changed) =>
      structuredPatch('', '', original, changed, '', '', { context: 0, maxEditLength: MOST_CHANGED_LINES })?.hunks,
  );
  if (!mine || !theirs) return undefined;
  const lines = original.split('\n');
  let limit = Infinity;
  for (const hunk of [...mine, ...theirs].sort((a, b) => b.oldStart - a.oldStart)) {
    if (hunk.oldStart + hunk.oldLines >= limit) return undefined;
    const added = hunk.lines.filter((line) => line.startsWith('+')).map((line) => line.slice(1));
    lines.splice(hunk.oldStart - 1, hunk.oldLines, ...added);
    limit = hunk.oldStart;
  }
  return lines.join('\n');
}
