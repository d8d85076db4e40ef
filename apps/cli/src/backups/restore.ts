import type { ClusterStatus, RestoreCheck } from '@slipway/contracts';
import { formatAge } from '@slipway/presentation';
import type { ChangeOptions } from '../clusters/report-applied';
import { NO_ADDRESS } from '../clusters/tables';
import { describeReady } from '../clusters/wait';
import type { FileOptions, OutputOptions } from '../commands/options';
import { Failure } from '../failure';
import { parseDurationMs } from '../input/duration';
import { withPrompts } from '../input/prompt';
import { STANDARD_INPUT } from '../input/read-text';
import { waitUntilReady } from '../progress/wait-until';
import { Client } from '../server/client';
import { currentLogin } from '../server/current-login';
import { loadSpec } from '../spec/load-spec';
import { printNote, printResult } from '../terminal/output';
import { formatTable } from '../terminal/table';
import { BackupClient } from './backup-client';

export interface RestoreOptions extends ChangeOptions, Partial<FileOptions> {
  readonly from?: string;
  readonly cancel?: boolean;
}

export async function restore(name: string, from: string, options: RestoreOptions): Promise<void> {
  const { file, yes, wait, timeout, output } = options;
  const timeoutMs = parseDurationMs('--timeout', timeout);
  if (!yes && file?.includes(STANDARD_INPUT)) {
    throw new Failure('The spec takes up standard input, so no answer can be read there. Add --yes, or name a file.');
  }
  const request = { from, sources: file && (await loadSpec(file)).sources };
  const login = await currentLogin();
  const [client, backups] = [new Client(login), new BackupClient(login, name)];

  const checked = yes ? undefined : await backups.checkRestore(request);
  if (checked) await confirm(checked, checked.uid === null ? undefined : await client.readCluster(name), login.server);
  const ordered = await backups.restore({ ...request, uid: checked?.uid });
  const begun = `Cluster ${name} is being ${ordered.created ? 'created' : 'restored'} from ${from}.`;
  if (!wait) {
    printResult(output, ordered, begun);
    return;
  }
  printNote(begun);
  const status = await waitUntilReady(client, ordered, timeoutMs);
  if (status.restore?.id !== ordered.id || status.restore.stage !== 'Done') {
    const cause = 'someone called this restore off or ordered another';
    throw new Failure(`Cluster ${name} is Ready, but ${cause}. See \`slipway describe ${name}\`.`);
  }
  printResult(output, status, `${describeReady(status)} It holds the data of ${from}.`);
}

export async function cancelRestore(name: string, { output }: OutputOptions): Promise<void> {
  const cancelled = await new BackupClient(await currentLogin(), name).cancelRestore();
  printResult(output, cancelled, `The restore of ${cancelled.backup} is called off. It has stopped nothing.`);
}

async function confirm({ name, backup }: RestoreCheck, cluster: ClusterStatus | undefined, server: string) {
  const source = `${backup.name}, taken ${formatAge(backup.takenAt, Date.now())} ago at ${backup.takenAt}`;
  const replaced = (cluster?.machines ?? []).filter(({ role }) => role !== 'Node');
  const rows = formatTable(replaced.map((machine) => [machine.name, machine.role, machine.address ?? NO_ADDRESS]));
  const lines = cluster
    ? [
        `This restores cluster ${name} (UID ${cluster.uid}) on ${server} from ${source}.`,
        'Every write to the Kubernetes API since then is lost, and the API is down for a while.',
        'All control-plane and APIServer machines are replaced:',
        ...rows.map((row) => `  ${row}`),
        'Workers and persistent volumes stay. It cannot be undone.',
      ]
    : [
        `This creates cluster ${name} on ${server}, with new machines, from ${source}.`,
        'Every write to the Kubernetes API since then is lost.',
        "If the old cluster's VMs still run anywhere, switch them off first: the two would clash.",
      ];
  printNote(lines.join('\n'));
  const answer = await withPrompts((ask) => ask("Type the cluster's name to restore it: "));
  if (answer === undefined) throw new Failure('There was no answer, so nothing was restored. In a script, add --yes.');
  if (answer.trim() !== name) throw new Failure(`The answer was not "${name}", so nothing was restored.`);
}
