import { LogUnit } from '@slipway/contracts';
import { connect } from '../server/client';
import type { Lookup } from './suggest';

/** Every name of Slipway's fits a unit's form, which has no space, quote or other sign that a shell would act on. */
export async function lookUp(lookup: Lookup): Promise<string[]> {
  return (await namesOf(lookup)).filter((name) => LogUnit.safeParse(name).success);
}

async function namesOf({ kind, cluster = '', machine = '' }: Lookup): Promise<string[]> {
  const client = await connect();
  if (kind === 'cluster') return (await client.listClusters()).map(({ name }) => name);
  if (kind === 'machine') return (await client.readCluster(cluster)).machines.map(({ name }) => name);
  for await (const event of client.readLogs(cluster, machine, { tail: 0, follow: false })) {
    if (event.event === 'units') return event.units;
  }
  return [];
}
