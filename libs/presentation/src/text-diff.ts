import type { ChangedFile } from '@slipway/contracts';
import { structuredPatch } from 'diff';

export type Contents = Pick<ChangedFile, 'diff' | 'note'>;

const MOST_CHANGED_LINES = 400;
const LONGEST_DIFF = 40_000;

/** A unified diff's hunks, or a summary where nobody would read them. */
export function diffTexts(before: string, after: string): Contents {
  // The bound also keeps the search from taking quadratic time.
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MOST_CHANGED_LINES });
  const diff = patch?.hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${span(oldStart, oldLines)} +${span(newStart, newLines)} @@`,
      ...lines,
    ])
    .join('\n');
  if (diff !== undefined && diff.length <= LONGEST_DIFF) return diff === '' ? {} : { diff };
  return { note: `too large to show: ${bytesIn(before)} to ${bytesIn(after)} bytes` };
}

/** An empty range names the line before it. */
const span = (start: number, lines: number) => `${lines === 0 ? start - 1 : start},${lines}`;

const bytesIn = (text: string) => new TextEncoder().encode(text).length;
