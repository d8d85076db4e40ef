import type { ClusterStatus } from '@slipway/contracts';
import { count } from '@slipway/presentation';
import type { OutputOptions, TimeoutOptions } from '../commands/options';
import { parseDurationMs } from '../input/duration';
import { waitUntilReady } from '../progress/wait-until';
import { connect } from '../server/client';
import { printResult } from '../terminal/output';

export type WaitOptions = OutputOptions & TimeoutOptions;

export async function wait(name: string, { timeout, output }: WaitOptions): Promise<void> {
  const timeoutMs = parseDurationMs('--timeout', timeout);
  const client = await connect();
  const status = await waitUntilReady(client, await client.readCluster(name), timeoutMs);
  printResult(output, status, describeReady(status));
}

export function describeReady({ name, generation, machineCount }: ClusterStatus): string {
  return `Cluster ${name} is Ready at generation ${generation}, with ${count(machineCount, 'machine')}.`;
}
