import type { ClusterStatus, MachineStatus } from '@slipway/contracts';
import { formatAge, stateOf } from '@slipway/presentation';
import { formatTable } from '../terminal/table';
import type { Branch } from '../terminal/tree';
import { causeNote, describeExpiry, describePast, note, waitNote } from './notes';
import { buildUpkeep } from './upkeep';

const REPLACE_REASONS = new Map([
  ['requested', 'on request'],
  ['dead', 'because it looks dead'],
]);

export function buildClusterTree(status: ClusterStatus, nowMs: number): Branch {
  const { name, kubernetesVersion, endpoint, generation, observedGeneration, paused, machines } = status;
  const lag =
    observedGeneration < generation ? `, not planned yet; what follows is of generation ${observedGeneration}` : '';
  const groups = [...new Set(machines.map(({ group }) => group))].map((group) =>
    buildGroup(
      group,
      machines.filter((machine) => machine.group === group),
      nowMs,
    ),
  );
  return {
    text: `Cluster ${name}: ${stateOf(status)}`,
    children: [
      ...note(`Kubernetes ${kubernetesVersion} at ${endpoint}`),
      ...note(`Generation ${generation}${observedGeneration === 0 ? ', not planned yet' : lag}`),
      ...note(
        paused && `Paused by ${paused.by} at ${describePast(paused.at, nowMs)}; \`slipway resume ${name}\` ends it`,
      ),
      ...(observedGeneration < generation ? [...waitNote(status, nowMs), ...causeNote(status, new Set())] : []),
      ...buildUpkeep(status, nowMs),
      section('Conditions', buildConditions(status.conditions, nowMs)),
      section(`Machines: ${countReady(machines)}`, groups, 'Machines'),
      section('Add-ons', buildAddons(status.addons, nowMs)),
    ],
  };
}

function section(text: string, children: Branch[], title = text): Branch {
  return children.length > 0 ? { text, children } : { text: `${title}: none` };
}

const countReady = (machines: readonly MachineStatus[]) =>
  `${machines.filter(({ stage }) => stage === 'Ready').length} of ${machines.length} Ready`;

/** A branch for each item, with the siblings' cells aligned. */
function aligned<Item>(
  items: readonly Item[],
  cells: (item: Item) => string[],
  below: (item: Item, told: Set<string>) => Branch[],
): Branch[] {
  const [rows, told] = [formatTable(items.map(cells)), new Set<string>()];
  return items.map((item, index) => ({ text: rows[index] ?? '', children: below(item, told) }));
}

function buildConditions(conditions: ClusterStatus['conditions'], nowMs: number): Branch[] {
  return aligned(
    conditions,
    ({ type, status, since, reason, message, trouble }) => [
      type,
      status ? 'yes' : 'NO',
      `for ${formatAge(since, nowMs)}`,
      message === trouble?.message ? '' : message || reason,
    ],
    causeNote,
  );
}

function buildGroup(group: string, machines: readonly MachineStatus[], nowMs: number): Branch {
  const children = aligned(
    machines,
    ({ name, stage, stageSince, address, certificatesExpireAt: expiry }) => [
      name,
      stage,
      `for ${formatAge(stageSince, nowMs)}`,
      address ?? 'no address',
      expiry === undefined ? '' : `certificate ${describeExpiry(expiry, nowMs)}`,
    ],
    ({ downSince, replace, ...machine }, told) => [
      ...waitNote(machine, nowMs),
      ...note(downSince && `Has not answered since ${describePast(downSince, nowMs)}`),
      ...note(replace && `To be replaced ${REPLACE_REASONS.get(replace) ?? `(${replace})`}`),
      ...causeNote(machine, told),
    ],
  );
  return { text: `${group} (${machines[0]?.role ?? ''}): ${countReady(machines)}`, children };
}

function buildAddons(addons: ClusterStatus['addons'], nowMs: number): Branch[] {
  return aligned(
    addons,
    ({ name, state, critical }) => [name, state, critical ? 'critical' : ''],
    (addon, told) => [...waitNote(addon, nowMs), ...causeNote(addon, told, addon.critical ? 'Trouble' : 'Warning')],
  );
}
