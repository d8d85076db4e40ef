import type { ClusterStatus, ClusterSummary, MachineStatus, Trouble } from '@slipway/contracts';
import { formatAge, stateOf } from '@slipway/presentation';
import { formatTable } from '../terminal/table';

export const NO_ADDRESS = '<none>';

export function detailOf({ trouble, detail }: { trouble?: Trouble; detail?: string }): string {
  return trouble?.message ?? detail ?? '';
}

export function clusterTable(clusters: readonly ClusterSummary[], nowMs: number): string[] {
  return formatTable([
    ['NAME', 'STATUS', 'MACHINES', 'VERSION', 'GENERATION', 'ENDPOINT', 'AGE'],
    ...clusters.map((cluster) => [
      cluster.name,
      stateOf(cluster),
      `${cluster.readyMachineCount}/${cluster.machineCount}`,
      cluster.kubernetesVersion,
      String(cluster.generation),
      cluster.endpoint,
      formatAge(cluster.createdAt, nowMs),
    ]),
  ]);
}

export function machineTable(machines: readonly MachineStatus[], nowMs: number): string[] {
  return formatTable([
    ['NAME', 'GROUP', 'ROLE', 'ADDRESS', 'STAGE', 'AGE', 'DETAIL'],
    ...machines.map((machine) => [
      machine.name,
      machine.group,
      machine.role,
      machine.address ?? NO_ADDRESS,
      machine.stage,
      formatAge(machine.createdAt, nowMs),
      detailOf(machine),
    ]),
  ]);
}

export function addonTable(addons: ClusterStatus['addons']): string[] {
  return formatTable([
    ['NAME', 'STATE', 'CRITICAL', 'DETAIL'],
    ...addons.map((addon) => [addon.name, addon.state, addon.critical ? 'yes' : 'no', detailOf(addon)]),
  ]);
}
