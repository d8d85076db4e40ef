import type { ClusterStatus } from '@slipway/contracts';
import { count } from '@slipway/presentation';
import type { OutputOptions, TimeoutOptions } from '../commands/options';
import { Failure } from '../failure';
import { parseDurationMs } from '../input/duration';
import { withPrompts } from '../input/prompt';
import { waitUntilGone } from '../progress/wait-until';
import { connect } from '../server/client';
import { printNote, printResult } from '../terminal/output';
import { formatTable } from '../terminal/table';
import { NO_ADDRESS } from './tables';

export interface DeleteOptions extends OutputOptions, TimeoutOptions {
  readonly yes?: boolean;
  readonly wait?: boolean;
}

export async function deleteCluster(name: string, { yes, wait, timeout, output }: DeleteOptions): Promise<void> {
  const timeoutMs = parseDurationMs('--timeout', timeout);
  const client = await connect();
  const cluster = await client.readCluster(name);
  if (!yes) await confirm(cluster, client.server);

  const { uid } = cluster;
  await client.deleteCluster(name, uid);
  const begun = `Cluster ${name} is being deleted.`;
  if (!wait) {
    printResult(output, { name, uid, deleted: false }, begun);
    return;
  }
  printNote(begun);
  await waitUntilGone(client, cluster, timeoutMs);
  printResult(output, { name, uid, deleted: true }, `Cluster ${name} is deleted.`);
}

async function confirm({ name, uid, machines }: ClusterStatus, server: string): Promise<void> {
  const rows = formatTable(machines.map((machine) => [machine.name, machine.role, machine.address ?? NO_ADDRESS]));
  printNote(
    [
      `This deletes cluster ${name} (UID ${uid}) on ${server}:`,
      `its keys, its etcd data, and ${count(machines.length, 'machine')} with VM, disks, ISO and address.`,
      ...rows.map((row) => `  ${row}`),
      'Persistent volumes and secrets stay. It cannot be undone.',
    ].join('\n'),
  );
  const answer = await withPrompts((ask) => ask("Type the cluster's name to delete it: "));
  if (answer === undefined) throw new Failure('There was no answer, so nothing was deleted. In a script, add --yes.');
  if (answer.trim() !== name) throw new Failure(`The answer was not "${name}", so nothing was deleted.`);
}
