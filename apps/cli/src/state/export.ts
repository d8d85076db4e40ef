import { existsSync, lstatSync } from 'node:fs';
import { access, constants, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { buckets } from '@slipway/contracts';
import { count } from '@slipway/presentation';
import { describeHold, KEY_CHECK, KeyCopies, LASTING_STORES, liftHold, placeHold, readHold } from '@slipway/runtime';
import { StoresKeepChanging } from '@slipway/runtime';
import { Failure } from '../failure';
import { parseDurationMs } from '../input/duration';
import { fileFailure } from '../input/file-failure';
import { type Layout, layoutOf } from '../serve/data-directory';
import { readInstallation } from '../serve/installation-file';
import { type OutputFormat, printNote, printResult } from '../terminal/output';
import { type AccessOptions, type Admin, alone, readKeyFile, withAdmin } from './admin-access';
import { readArchive, writeArchive } from './archive';
import { Address, type Entry, KeyFile, type Manifest } from './archive-entries';
import { isArchive } from './archive-envelope';
import { waitForServicesToStop } from './holds';
import { refuseUnfinishedImport } from './import-note';
import { openKeyring } from './master-key-facts';
import { readPassphrase } from './passphrase';
import { type Survey, surveyArchive } from './survey';

export interface ExportOptions extends AccessOptions {
  readonly out: string;
  readonly passphraseFile?: string | undefined;
  readonly move?: boolean | undefined;
  readonly timeout: string;
  readonly output: OutputFormat;
}

/** A slip of the hand must not put the export in the place of a key. */
async function refuseToReplace(path: string): Promise<void> {
  if (!existsSync(path)) return;
  if (lstatSync(path).isFile()) {
    const file = await open(path);
    if (await isArchive(file).finally(() => file.close())) return;
  }
  throw new Failure(`${path} exists, and is not an earlier export. Give another path with --out.`);
}

async function refuseIncomplete({ state, store }: Admin, layout: Layout): Promise<void> {
  const { unknown, missing } = await store.compareStreams();
  if (unknown.length + missing.length > 0) {
    const what = unknown.length > 0 ? `also holds ${unknown.join(', ')}` : `lacks ${missing.join(', ')}`;
    throw new Failure(`NATS ${what}, so the export would be incomplete. Export with the release that runs there.`);
  }
  const secrets = state.bucket(buckets.secrets);
  const keyring = openKeyring(layout, await secrets.read(KEY_CHECK));
  const closed = (await secrets.list()).filter(({ key, value }) => !keyring.opens(key, value));
  for (const { key } of closed) printNote(`No key in ${keyring.file} opens secrets/${key}. It is exported as it is.`);
}

async function* entriesOf({ store }: Admin, layout: Layout, manifest: Manifest, patienceMs: number) {
  yield manifest satisfies Entry;
  for (const name of KeyFile.options) {
    if (name === 'adminToken' && !existsSync(layout.adminToken)) continue;
    yield { kind: 'file', name, text: await readKeyFile(layout[name]) } satisfies Entry;
  }
  for (const name of await new KeyCopies(layout.keyCopies).names()) {
    const path = join(layout.keyCopies, `${name}.json`);
    const text = await readKeyFile(path).catch((error: unknown) => {
      // Its cluster was deleted just now.
      if (existsSync(path)) throw error;
    });
    if (typeof text === 'string') yield { kind: 'copy', name, text } satisfies Entry;
  }
  for await (const { data, ...rest } of store.read(patienceMs)) {
    yield { kind: 'record', ...rest, data: data && Buffer.from(data).toString('base64') } satisfies Entry;
  }
}

async function addressOf(directory: string): Promise<Address> {
  const installation = await readInstallation(directory);
  if (installation) return Address.parse(installation);
  throw new Failure(
    `${directory} has no installation.json. Check --data, or start this release's \`slipway serve\` on it once.`,
  );
}

const manifestOf = (address: Address, moved: boolean): Manifest => ({
  kind: 'manifest',
  exportedAt: new Date().toISOString(),
  release: process.env.SLIPWAY_BUILD_VERSION ?? 'unreleased',
  address,
  moved,
  formats: Object.fromEntries(LASTING_STORES.map(({ stream, bucket }) => [stream, bucket?.format ?? 1])),
});

export async function exportState(options: ExportOptions): Promise<void> {
  const { data, out, move = false } = options;
  const patienceMs = parseDurationMs('--timeout', options.timeout);
  const layout = layoutOf(data);
  await refuseUnfinishedImport(data);
  const address = await addressOf(data);
  await refuseToReplace(out);
  // Before --move stops the services for a file that cannot be written.
  await access(dirname(out), constants.W_OK).catch((error: unknown) => {
    throw fileFailure('write', out, error);
  });
  const passphrase = await readPassphrase(options.passphraseFile, true);

  async function write(admin: Admin): Promise<Survey> {
    await refuseIncomplete(admin, layout);
    const hold = await readHold(admin.state);
    if (hold?.reason === 'importing') throw new Failure(describeHold(hold));
    const moved = move || hold !== undefined;
    try {
      if (move) await placeHold(admin.state, 'moved');
      if (moved) await waitForServicesToStop(admin);
      await writeArchive(out, passphrase, entriesOf(admin, layout, manifestOf(address, moved), patienceMs));
    } catch (error) {
      // No export says that this installation has stopped, so it need not.
      if (move && !hold && !wasWritten()) await liftHold(admin.state);
      if (!(error instanceof StoresKeepChanging)) throw error;
      throw new Failure(
        `${error.message} kept changing, so nothing was exported. Try again at a quieter time, or stop the services.`,
      );
    }
    const given = () => Promise.resolve(passphrase);
    return readArchive(out, given, (entries) => surveyArchive(out, entries()));
  }
  const inodeOf = () => (existsSync(out) ? lstatSync(out).ino : undefined);
  const before = inodeOf();
  const wasWritten = () => inodeOf() !== before;

  const { clusters, records, manifest } = await alone(data, () => withAdmin(options, write));
  const lines = [
    `Exported ${count(clusters, 'cluster')} (${count(records, 'record')}) to ${out}.`,
    manifest.moved
      ? 'This installation is marked as moved, and its services refuse to run. `slipway state resume` undoes that.'
      : 'This installation may go on running. To hand its clusters to another, export with --move.',
  ];
  printResult(options.output, { file: out, clusters, records, moved: manifest.moved }, lines.join('\n'));
}
