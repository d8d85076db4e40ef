import { count } from '@slipway/presentation';
import type { OutputOptions } from '../commands/options';
import { Failure, UsageError } from '../failure';
import { type Client, connect } from '../server/client';
import { cutShort } from '../server/server-failure';
import { printNote, printResult } from '../terminal/output';
import { oneLine, printableJson } from '../terminal/printable';
import { VERSION } from '../version';
import { checkNewFile, writeNewFile } from './new-file';
import { staysInside, Tarball } from './tarball';

export interface SupportOptions extends OutputOptions {
  readonly out?: string;
}

interface Contents {
  readonly files: string[];
  readonly missing: { readonly path: string; readonly reason: string }[];
}

const INDEX = 'bundle-index.json';
const CAUTION =
  'Secrets were removed as far as Slipway knows them. A program may have logged others, so read the bundle before you share it.';

export async function supportBundle(name: string, { out, output }: SupportOptions): Promise<void> {
  if (out === '-') throw new UsageError('--out cannot be standard output. Name a file.');
  const client = await connect();
  const collectedAt = new Date().toISOString();
  const folder = `slipway-support-${name}-${collectedAt.replace(/[-:]|\.\d+/g, '')}`;
  const file = out ?? `${folder}.tar.gz`;
  await checkNewFile(file);

  if (process.stderr.isTTY) printNote(`Collecting from cluster ${name} and its machines.`);
  const tarball = new Tarball(folder);
  const index = { cluster: name, collectedAt, cliVersion: VERSION, ...(await collect(client, name, tarball)) };
  await tarball.add(INDEX, `${printableJson(index)}\n`);
  await writeNewFile(file, await tarball.finish());

  for (const { path, reason } of index.missing) printNote(oneLine(`Missing ${path}: ${reason}`));
  const gaps = index.missing.length > 0 ? `; ${index.missing.length} could not be collected` : '';
  printResult(output, { file, ...index }, `Wrote ${file} with ${count(index.files.length, 'file')}${gaps}.`);
  printNote(CAUTION);
}

async function collect(client: Client, name: string, tarball: Tarball): Promise<Contents> {
  const contents: Contents = { files: [], missing: [] };
  const taken = new Set([INDEX]);
  for await (const event of client.collectSupport(name)) {
    if (event.event === 'end') return contents;
    const { path } = event;
    if (event.event === 'missing') {
      contents.missing.push({ path, reason: event.reason });
      continue;
    }
    if (!staysInside(path) || taken.has(path)) {
      const fault = taken.has(path) ? "would take another's place" : "would leave the bundle's folder";
      const fix = "Nothing was written. Check that this is Slipway's address.";
      throw new Failure(`${client.server} sent the file ${JSON.stringify(path)}, which ${fault}. ${fix}`);
    }
    taken.add(path);
    contents.files.push(path);
    await tarball.add(path, event.text);
  }
  throw cutShort(client.server, 'no bundle was written');
}
