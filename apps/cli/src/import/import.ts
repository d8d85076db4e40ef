import { count } from '@slipway/presentation';
import type { FileOptions, OutputOptions } from '../commands/options';
import { UsageError } from '../failure';
import { STANDARD_INPUT } from '../input/read-text';
import { loadSpec, SpecFailure } from '../spec/load-spec';
import { readSources } from '../spec/read-sources';
import { printNote, printResult } from '../terminal/output';
import { oneLine } from '../terminal/printable';
import { fromKops } from './from-kops';
import { ImportFailure } from './import-failure';
import { formatEntry } from './output/report';

export type ImportOptions = FileOptions & OutputOptions & { readonly base: string };

export async function importSpec({ file, base, output }: ImportOptions): Promise<void> {
  if (base === STANDARD_INPUT && file.includes(STANDARD_INPUT)) {
    throw new UsageError('-f and --base cannot both read standard input. Name a file for one of them.');
  }
  const sources = await readSources(file);
  const { document } = await loadSpec([base]).catch((error: unknown) => {
    if (!(error instanceof SpecFailure)) throw error;
    throw new ImportFailure(error.problems, 'The base must be a valid Slipway spec, such as `slipway init` writes:');
  });
  const imported = fromKops(sources, document);
  // Not trimmed or filtered: a last block keeps its blank lines, and the writer has escaped what a terminal would obey.
  if (output === 'text') process.stdout.write(imported.spec);
  else printResult(output, imported, '');

  const { kept, changed, dropped } = imported.counts;
  for (const entry of imported.entries) printNote(oneLine(formatEntry(entry)));
  printNote(`Imported cluster ${imported.name}: ${count(kept, 'field')} kept, ${changed} changed, ${dropped} dropped.`);
}
