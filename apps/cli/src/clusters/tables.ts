import type { ClusterStatus, ClusterSummary, Diagnosis, MachineStatus, Trouble } from '@slipway/contracts';
import { formatAge, stateOf } from '@slipway/presentation';
import { formatTable } from '../terminal/table';

const NONE = '<none>';
export const NO_ADDRESS = NONE;

export function detailOf({ trouble, detail }: { trouble?: Trouble; detail?: string }): string {
  return trouble?.message ?? detail ?? '';
}

export interface Column<Item> {
  readonly header: string;
  readonly cell: (item: Item, nowMs: number) => string;
  /** Only with `-o wide`. */
  readonly wide?: boolean;
  /** The width that a watch keeps for values still to come. */
  readonly room?: number;
  /** What a watch shows here once the item is no more. */
  readonly gone?: string;
}

export type AddonStatus = ClusterStatus['addons'][number];

const AGE: Column<{ createdAt: string }> = {
  header: 'AGE',
  cell: ({ createdAt }, nowMs) => formatAge(createdAt, nowMs),
  room: '59m59s'.length,
};

const CERTIFICATES: Column<{ certificatesExpireAt?: string }> = {
  header: 'CERTIFICATES-EXPIRE',
  cell: ({ certificatesExpireAt }) => certificatesExpireAt?.slice(0, 'YYYY-MM-DD'.length) ?? NONE,
  wide: true,
};

function diagnosisOf({ diagnosis }: { diagnosis?: Diagnosis }): string {
  return diagnosis ? `${diagnosis.code}: ${diagnosis.message}` : '';
}

function lastBackupOf({ backups }: ClusterSummary, nowMs: number): string {
  const age = backups?.latest ? formatAge(backups.latest.takenAt, nowMs) : NONE;
  return backups?.failure ? `${age},Failing` : age;
}

export const CLUSTER_COLUMNS: readonly Column<ClusterSummary>[] = [
  { header: 'NAME', cell: ({ name }) => name },
  { header: 'STATUS', cell: stateOf, room: 'NotReady,Paused'.length, gone: 'Deleted' },
  { header: 'MACHINES', cell: (cluster) => `${cluster.readyMachineCount}/${cluster.machineCount}` },
  { header: 'VERSION', cell: ({ kubernetesVersion }) => kubernetesVersion, room: 'v1.34.10'.length },
  { header: 'GENERATION', cell: ({ generation }) => String(generation) },
  { header: 'ENDPOINT', cell: ({ endpoint }) => endpoint },
  AGE,
  { header: 'LAST-BACKUP', cell: lastBackupOf, wide: true, room: '59m59s,Failing'.length },
  CERTIFICATES,
  { header: 'DIAGNOSIS', cell: diagnosisOf, wide: true },
];

export const MACHINE_COLUMNS: readonly Column<MachineStatus>[] = [
  { header: 'NAME', cell: ({ name }) => name },
  { header: 'GROUP', cell: ({ group }) => group },
  { header: 'ROLE', cell: ({ role }) => role, room: 'ControlPlane'.length },
  { header: 'ADDRESS', cell: ({ address }) => address ?? NO_ADDRESS, room: '255.255.255.255'.length },
  { header: 'STAGE', cell: ({ stage }) => stage, room: 'Provisioning'.length, gone: 'Gone' },
  AGE,
  { header: 'IN-STAGE', cell: ({ stageSince }, nowMs) => formatAge(stageSince, nowMs), wide: true },
  CERTIFICATES,
  { header: 'DIAGNOSIS', cell: ({ diagnosis }) => diagnosis?.code ?? NONE, wide: true },
  { header: 'DETAIL', cell: detailOf, gone: '' },
];

export const ADDON_COLUMNS: readonly Column<AddonStatus>[] = [
  { header: 'NAME', cell: ({ name }) => name },
  { header: 'STATE', cell: ({ state }) => state, room: 'Applying'.length, gone: 'Removed' },
  { header: 'CRITICAL', cell: ({ critical }) => (critical ? 'yes' : 'no') },
  { header: 'DIAGNOSIS', cell: ({ diagnosis }) => diagnosis?.code ?? NONE, wide: true },
  { header: 'DETAIL', cell: detailOf, gone: '' },
];

export function tableOf<Item>(columns: readonly Column<Item>[], items: readonly Item[], nowMs: number): string[] {
  const rows = items.map((item) => columns.map(({ cell }) => cell(item, nowMs)));
  return formatTable([columns.map(({ header }) => header), ...rows]);
}

export const narrow = <Item>(columns: readonly Column<Item>[]) => columns.filter(({ wide }) => !wide);
