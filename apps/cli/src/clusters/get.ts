import type { ClusterStatus, ClusterSummary } from '@slipway/contracts';
import { type Client, connect } from '../server/client';
import { keepFollowing } from '../server/reconnect';
import { printNote } from '../terminal/output';
import { type GetOptions, printListing } from './listing';
import { ADDON_COLUMNS, CLUSTER_COLUMNS, MACHINE_COLUMNS } from './tables';

export async function getClusters(options: GetOptions): Promise<void> {
  const client = await connect();
  const whenEmpty = 'There are no clusters. `slipway apply -f FILE` creates one.';
  const source = { read: () => client.listClusters(), watch: () => watchFleet(client) };
  await printListing({ columns: CLUSTER_COLUMNS, whenEmpty, ...source }, options);
}

export async function getMachines(name: string, options: GetOptions): Promise<void> {
  const whenEmpty = `Cluster ${name} has no machines at present.`;
  const source = partsOf(await connect(), name, ({ machines }) => machines);
  await printListing({ columns: MACHINE_COLUMNS, whenEmpty, ...source }, options);
}

export async function getAddons(name: string, options: GetOptions): Promise<void> {
  const whenEmpty = `Cluster ${name} has no add-ons at present.`;
  const source = partsOf(await connect(), name, ({ addons }) => addons);
  await printListing({ columns: ADDON_COLUMNS, whenEmpty, ...source }, options);
}

async function* watchFleet(client: Client): AsyncGenerator<ClusterSummary[]> {
  const fleet = new Map<string, ClusterSummary>();
  for await (const event of keepFollowing(client.server, () => client.watchFleet())) {
    if (event.event === 'deleted') return;
    if (event.event === 'clusters') fleet.clear();
    else for (const uid of event.deleted) fleet.delete(uid);
    for (const cluster of event.clusters) fleet.set(cluster.uid, cluster);
    yield [...fleet.values()];
  }
}

function partsOf<Part>(client: Client, name: string, pick: (status: ClusterStatus) => Part[]) {
  async function* watch(): AsyncGenerator<Part[]> {
    let uid: string | undefined;
    for await (const event of keepFollowing(client.server, () => client.watchCluster(name))) {
      // Another cluster under the same name means that ours has gone.
      if (event.event === 'deleted' || event.status.uid !== (uid ??= event.status.uid)) break;
      yield pick(event.status);
    }
    yield [];
    printNote(`Cluster ${name} has been deleted.`);
  }
  return { read: async () => pick(await client.readCluster(name)), watch };
}
