import type { ClusterSummary, FleetEvent } from '@slipway/contracts';
import { stateOf } from '@slipway/presentation';
import { healthOf, HEALTHS } from './health';

export function reduceFleet(clusters: ClusterSummary[] | undefined, line: FleetEvent): ClusterSummary[] | undefined {
  switch (line.event) {
    case 'clusters':
      return line.clusters;
    case 'changes': {
      const outdated = new Set([...line.deleted, ...line.clusters.map(({ uid }) => uid)]);
      return clusters && [...clusters.filter(({ uid }) => !outdated.has(uid)), ...line.clusters];
    }
    default:
      return clusters;
  }
}

export interface Choice {
  readonly search: string;
  /** A health's ID, or empty for all. */
  readonly show: string;
  /** A column, with `-` before it for the reverse order. */
  readonly sort: string;
}

type Order = (a: ClusterSummary, b: ClusterSummary, nowMs: number) => number;

const { compare } = new Intl.Collator('en', { numeric: true });
const rank = (cluster: ClusterSummary, nowMs: number) => HEALTHS.indexOf(healthOf(cluster, nowMs));
const byHealth: Order = (a, b, nowMs) => rank(a, nowMs) - rank(b, nowMs);

const ORDERS = new Map<string, Order>([
  ['name', (a, b) => compare(a.name, b.name)],
  ['version', (a, b) => compare(a.kubernetesVersion, b.kubernetesVersion)],
  ['machines', (a, b) => a.machineCount - b.machineCount],
  ['backup', (a, b) => compare(a.backups?.latest?.takenAt ?? '', b.backups?.latest?.takenAt ?? '')],
  ['expiry', (a, b) => compare(a.certificatesExpireAt ?? 'never', b.certificatesExpireAt ?? 'never')],
]);

function matches(cluster: ClusterSummary, words: readonly string[]): boolean {
  const { name, kubernetesVersion, endpoint, diagnosis } = cluster;
  const text = [name, kubernetesVersion, endpoint, diagnosis?.code, diagnosis?.message].join(' ').toLowerCase();
  // States match whole, or `ready` would find NotReady.
  const states = stateOf(cluster).toLowerCase().split(',');
  return words.every((word) => text.includes(word) || states.includes(word));
}

export function listClusters(clusters: readonly ClusterSummary[], { search, show, sort }: Choice, nowMs: number) {
  const words = search.toLowerCase().split(/\s+/);
  const order = ORDERS.get(sort.replace(/^-/, '')) ?? byHealth;
  const sign = sort.startsWith('-') ? -1 : 1;
  return clusters
    .filter((cluster) => (show === '' || healthOf(cluster, nowMs).id === show) && matches(cluster, words))
    .sort((a, b) => sign * order(a, b, nowMs) || compare(a.name, b.name));
}
