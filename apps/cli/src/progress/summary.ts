import type { ClusterStatus } from '@slipway/contracts';
import { formatAge } from '@slipway/presentation';
import { oneLine } from '../terminal/printable';
import { describeCluster } from './changes';
import { hintsOf } from './hints';
import { describeTrouble, troublesOf } from './troubles';

/** Which machine stopped where, and why: what a wait that fails leaves behind. */
export function summarise(status: ClusterStatus, nowMs: number): string[] {
  const because = (detail: string | undefined) => (detail ? `: ${detail}` : '.');
  const machines = status.machines
    .filter(({ stage }) => status.deleting || stage !== 'Ready')
    .map(
      ({ name, stage, stageSince, detail }) =>
        `${name} has been at ${stage} for ${formatAge(stageSince, nowMs)}${because(detail)}`,
    );
  const addons = status.addons
    .filter(({ state }) => !status.deleting && state !== 'Ready')
    .map(({ name, state, detail }) => `add-on ${name} is ${state}${because(detail)}`);
  const cluster = `cluster ${status.name}: ${describeCluster(status)}`;
  const hints = new Map(hintsOf(status, nowMs).map(({ key, text }) => [key, text]));
  return [cluster, ...machines, ...addons, ...troublesOf(status).map(describeTrouble), ...hints.values()].map(oneLine);
}
