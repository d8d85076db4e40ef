import { count } from '@slipway/presentation';
import type { FileOptions, OutputOptions } from '../commands/options';
import { loadSpec } from '../spec/load-spec';
import { printResult } from '../terminal/output';
import { buildTree } from './build-tree';
import { writeTree } from './write-tree';

export interface RenderOptions extends FileOptions, OutputOptions {
  readonly out: string;
}

export async function render({ file, out, output }: RenderOptions): Promise<void> {
  const spec = await loadSpec(file);
  const files = buildTree(spec);
  writeTree(out, files);
  const { name } = spec.document.cluster.metadata;
  const result = { name, directory: out, files: files.map(({ path }) => path).sort() };
  printResult(output, result, `Rendered cluster ${name} into ${out}: ${count(files.length, 'file')}.`);
}
