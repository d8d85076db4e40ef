import { mkdir } from 'node:fs/promises';
import { count } from '@slipway/presentation';
import { liftHold } from '@slipway/runtime';
import { Failure, UsageError } from '../failure';
import { fileFailure } from '../input/file-failure';
import { readInstallation, writeInstallation } from '../serve/installation-file';
import { type OutputFormat, printResult } from '../terminal/output';
import { type AccessOptions, alone, withAdmin } from './admin-access';
import { readArchive } from './archive';
import type { Address, Entry, Manifest } from './archive-entries';
import { requireEmptyDirectory, writeKeyFiles } from './import-keys';
import { flagsFor, isSameAddress, readImportNote, writeImportNote } from './import-note';
import { holdEmptyStore, writeRecords } from './import-records';
import { readPassphrase } from './passphrase';
import { type Survey, surveyArchive } from './survey';

export interface ImportOptions extends AccessOptions {
  readonly file: string;
  readonly passphraseFile?: string | undefined;
  readonly keysOnly?: boolean | undefined;
  readonly originalIsGone?: boolean | undefined;
  readonly advertise?: string | undefined;
  readonly port?: number | undefined;
  readonly natsPort?: number | undefined;
  readonly strandMachines?: boolean | undefined;
  readonly output: OutputFormat;
}

async function chooseAddress(options: ImportOptions, { address: exported }: Manifest): Promise<Address> {
  const base = (await readInstallation(options.data)) ?? (await readImportNote(options.data))?.address ?? exported;
  const { advertise = base.advertise, port = base.port, natsPort = base.natsPort } = options;
  const address = { advertise, port, natsPort };
  if (options.strandMachines || isSameAddress(address, exported)) return address;
  throw new Failure(
    `The export's machines call "${flagsFor(exported)}", and this installation has "${flagsFor(address)}". ` +
      'That would strand every one of them. Keep the address, or insist with --strand-machines.',
  );
}

function refuseSecondDriver({ originalIsGone }: ImportOptions, { moved, exportedAt }: Manifest): void {
  if (moved || originalIsGone) return;
  throw new Failure(
    `The installation that made this export at ${exportedAt} was left free to run, and two must never drive the same ` +
      'clusters. Export from it again with --move. If it is lost for good, add --original-is-gone.',
  );
}

/** Returns what the user does next. */
async function write(options: ImportOptions, survey: Survey, entries: AsyncIterable<Entry>, address: Address) {
  const { data } = options;
  await requireEmptyDirectory(data, survey);
  const installation = await readInstallation(data);
  const isExternal = (installation?.replicas ?? 1) > 1;
  if (options.natsUrl !== undefined && !isExternal) {
    throw new UsageError(
      `${data} is not set up for a NATS cluster. Import with --keys-only, then run \`slipway setup\`.`,
    );
  }
  // A finished installation is left alone until its store is known to be unfinished.
  if (!(await readImportNote(data))?.finished) {
    await writeImportNote(data, { finished: false, address });
    await writeKeyFiles(data, survey);
  }
  if (options.keysOnly) {
    return `Run \`slipway setup --data ${data} ${flagsFor(address)}\`, start NATS, and import again without --keys-only.`;
  }
  await withAdmin(
    options,
    async (admin) => {
      await holdEmptyStore(admin);
      await writeRecords(admin, entries, survey);
      const natsUrls = [`tls://127.0.0.1:${address.natsPort}`];
      if (!isExternal) await writeInstallation(data, { ...address, natsUrls, replicas: 1 });
      await writeImportNote(data, { finished: true, address });
      // Last, since only a held store may be written again.
      await liftHold(admin.state);
    },
    true,
  );
  return isExternal ? 'Start the services.' : `Start it with: slipway serve --data ${data} ${flagsFor(address)}`;
}

export async function importState(options: ImportOptions): Promise<void> {
  const { data, file, keysOnly = false } = options;
  const passphrase = () => readPassphrase(options.passphraseFile, false);
  await readArchive(file, passphrase, async (entries) => {
    const survey = await surveyArchive(file, entries());
    const { manifest, clusters, records } = survey;
    await requireEmptyDirectory(data, survey);
    refuseSecondDriver(options, manifest);
    const address = await chooseAddress(options, manifest);

    await mkdir(data, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
      throw fileFailure('write', data, error);
    });
    const next = await alone(data, () => write(options, survey, entries(), address));
    const what = keysOnly ? 'the keys' : `${count(clusters, 'cluster')} (${count(records, 'record')})`;
    const text = `Imported ${what}, exported at ${manifest.exportedAt}.\n${next}`;
    printResult(options.output, { clusters, records, keysOnly, exportedAt: manifest.exportedAt, address }, text);
  });
}
