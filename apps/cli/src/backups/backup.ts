import { formatAge } from '@slipway/presentation';
import type { FileOptions, OutputOptions, TimeoutOptions } from '../commands/options';
import { parseDurationMs } from '../input/duration';
import { currentLogin } from '../server/current-login';
import { loadSpec } from '../spec/load-spec';
import { printList, printNote, printResult } from '../terminal/output';
import { formatTable } from '../terminal/table';
import { BackupClient } from './backup-client';

export type BackupOptions = OutputOptions & TimeoutOptions;
export type ListOptions = OutputOptions & Partial<FileOptions>;

const NOTICE_AFTER_MS = 3_000;

const formatSize = (bytes: number) => `${(Math.ceil((bytes / 2 ** 20) * 10) / 10).toFixed(1)} MiB`;

export async function backup(name: string, { timeout, output }: BackupOptions): Promise<void> {
  const timeoutMs = parseDurationMs('--timeout', timeout);
  const client = new BackupClient(await currentLogin(), name);
  const notice = setTimeout(() => printNote('Waiting for the snapshot to be stored and verified.'), NOTICE_AFTER_MS);
  const taken = await client.take(timeoutMs).finally(() => clearTimeout(notice));
  printResult(output, taken, `Backup ${taken.name} is stored and verified (${formatSize(taken.sizeBytes)}).`);
}

export async function getBackups(name: string, { file, output }: ListOptions): Promise<void> {
  const spec = file && { sources: (await loadSpec(file)).sources };
  const backups = await new BackupClient(await currentLogin(), name).list(spec);
  const rows = backups.map((one) => [
    one.name,
    one.takenAt.replace(/\.\d+/, ''),
    formatAge(one.takenAt, Date.now()),
    one.kubernetesVersion,
    formatSize(one.sizeBytes),
  ]);
  const table = formatTable([['NAME', 'TAKEN', 'AGE', 'VERSION', 'SIZE'], ...rows]);
  printList(output, backups, table, `The store holds no backup of cluster ${name}.`);
}
