import { readFileSync } from 'node:fs';
import { type ClusterDocument, formatProblem, readSpec } from '@slipway/cluster-model';
import { run, tryRun } from '@slipway/testbed';
import type { OnEnd, Sample } from '../benchmark';

const LAB = '.build/lab/lab.js';
const IN_LAB = '.build/bench/in-lab.js';

export const LAB_STAND_INS =
  "VMware's simulator plays vCenter, and the VMs are containers that share this machine's cores with the mirrors and with Slipway.";

interface Login {
  readonly username: string;
  readonly password: string;
}

/** What the benchmarks use of `lab status`. */
export interface LabStatus {
  readonly network: { readonly address: string };
  readonly vcenter: Login & { readonly url: string; readonly thumbprint: string };
  readonly registry: Login & { readonly host: string; readonly caFile: string };
  readonly logs: { readonly slipway: string; readonly supervisor: string };
}

const labCommand = (...args: string[]) => [LAB, ...args];
export const lab = async (...args: string[]) => (await run(process.execPath, labCommand(...args))).stdout;
export const labStatus = async () => JSON.parse(await lab('status', '-o', 'json')) as LabStatus;

/** Only inside the lab. */
export const slipway = async (...args: string[]) => (await run('slipway', args)).stdout;

export const specFileOf = (cluster: string) => `.lab/${cluster}.yaml`;

export function readLabSpec(cluster: string): ClusterDocument {
  const name = specFileOf(cluster);
  const result = readSpec([{ name, text: readFileSync(name, 'utf8') }]);
  if (!result.ok) throw new Error(result.problems.map(formatProblem).join('\n'));
  return result.document;
}

/** A lab that is already up may hold somebody's clusters, so it is neither used nor removed. */
export async function startLab(onEnd: OnEnd): Promise<void> {
  const launch = (...args: string[]) => ['tools/build/launch.mjs', ...args];
  if ((await tryRun(process.execPath, launch('status'))).status === 0) {
    throw new Error('This benchmark needs a lab of its own. Remove the one that is up with `npm run lab -- down`.');
  }
  onEnd(() => lab('down'));
  await run(process.execPath, launch('up'), { timeoutMs: 3_600_000 });
}

/** Runs a job of in-lab.ts in the lab's network. */
export async function inLab(job: string, ...args: string[]): Promise<Sample> {
  return JSON.parse(await lab('run', process.execPath, IN_LAB, job, ...args)) as Sample;
}
