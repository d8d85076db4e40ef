import { createWriteStream, readdirSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { backupMissing } from '@slipway/backups';
import type { BundleEtcd } from '@slipway/cluster-model';
import { messageOf, nodeRestoreKit, Refusal } from '@slipway/contracts';
import { flush, makeDirectory } from '../host/files';
import type { Requester } from '../link/link';
import { openStore } from './open-store';
import { remove, type RestoreJob, sideDirectory, workDirectory } from './side-directory';
import { clearRestoreContainer, unpackSnapshot } from './unpack';

/** etcd sets aside two log files of 64 MB. */
const LOG_BYTES = 128e6;

/** Turns a restore's backup into a data directory beside etcd's. Until that is recorded, each try starts afresh. */
export async function fetchRestore(job: RestoreJob, link: Requester, restore: string, etcd: BundleEtcd): Promise<void> {
  const { host, bundle, progress, signal } = job;
  const work = workDirectory(etcd);
  const snapshot = `${work}/snapshot.db`;
  await progress.update(() => ({ restoreFetched: undefined }));
  await clearRestoreContainer(job);
  await remove(job, work);

  const { store: access, backup, dataKey } = await link.request(nodeRestoreKit, { restore });
  const store = openStore(host, bundle, access);
  const manifest = await store.readManifest(backup, signal);
  if (manifest === undefined) throw backupMissing(backup, access.location);
  await makeDirectory(host, work, 0o700);
  const { bavail, bsize } = await statfs(host.path(work));
  const needed = 2 * manifest.sizeBytes + LOG_BYTES;
  if (bavail * bsize < needed) {
    throw diskFull(
      `Restoring ${backup} takes ${Math.ceil(needed / 2 ** 20)} MiB, more than ${etcd.mountPath} has free.`,
    );
  }

  try {
    await pipeline(
      store.readSnapshot(manifest, dataKey, signal),
      createWriteStream(host.path(snapshot), { mode: 0o600 }),
    );
    await unpackSnapshot(job, etcd, { work, snapshot, target: sideDirectory(etcd) });
    await remove(job, snapshot);
    // The old control plane is destroyed on the word that this is here, so it must outlast a power cut.
    for (const entry of ['', ...readdirSync(host.path(work), { recursive: true, encoding: 'utf8' })]) {
      await flush(host, `${work}/${entry}`);
    }
  } catch (error) {
    await remove(job, work);
    const isFull = /ENOSPC|no space left/i.test(messageOf(error));
    throw isFull ? diskFull(`${etcd.mountPath} filled up while ${backup} was restored.`) : error;
  }
  await progress.update(() => ({ restoreFetched: restore }));
  host.log(`Fetched and verified backup ${backup}`);
}

const diskFull = (message: string) =>
  new Refusal({
    code: 'RestoreDiskFull',
    message,
    fix: "Give etcd's disk over twice the backup's size in the spec, and order the restore again.",
  });
