import { count } from '@slipway/presentation';
import type { FileOptions, OutputOptions } from '../commands/options';
import { printResult } from '../terminal/output';
import { loadSpec, SpecFailure } from './load-spec';

export type ValidateOptions = FileOptions & OutputOptions;

export async function validate({ file, output }: ValidateOptions): Promise<void> {
  const { document, warnings } = await loadSpec(file).catch((error: unknown) => {
    if (output === 'json' && error instanceof SpecFailure) {
      printResult(output, { valid: false, problems: error.problems }, '');
    }
    throw error;
  });
  const { name } = document.cluster.metadata;
  const machines = document.groups.reduce((sum, { spec }) => sum + spec.minSize, 0);
  const text = `Cluster ${name} is valid: ${count(machines, 'machine')} in ${count(document.groups.length, 'group')}.`;
  printResult(output, { valid: true, name, problems: [], warnings }, text);
}
