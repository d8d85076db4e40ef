import { buckets, documents, type Head, machineOfKey, type Plan } from '@slipway/contracts';
import type { Bucket, State } from '@slipway/runtime';
import { withHeard } from '../agents/reports';
import { isDeleting, type Records } from '../facts';

/** The plan must have been read first: then its compare-and-set fails unless all the rest is at least as new. */
export async function readRecords(state: State, cluster: string, head: Head, plan: Plan | undefined): Promise<Records> {
  const digests = isDeleting({ head, plan }) ? [] : [head, ...(plan?.machines ?? [])].map(({ revision }) => revision);
  const [revisions, render, vms, placement, enrolments, stored, heard, addons, distress] = await Promise.all([
    readRevisions(state, cluster, new Set(digests)),
    state.bucket(buckets.renders).read(cluster),
    readByMachine(state.bucket(buckets.vms), cluster),
    state.bucket(buckets.placements).read(cluster),
    readByMachine(state.bucket(buckets.enrolments), cluster),
    readByMachine(state.bucket(buckets.reports), cluster),
    state.bucket(buckets.heard).read(cluster),
    state.bucket(buckets.addons).read(cluster),
    state.bucket(buckets.distress).read(cluster),
  ]);
  const reports = new Map([...stored].map(([name, report]) => [name, withHeard(report, heard?.machines[name])]));
  return { head, plan, revisions, render, vms, placement, enrolments, reports, addons, distress };
}

async function readRevisions(state: State, cluster: string, digests: ReadonlySet<string>) {
  const read = async (digest: string) =>
    [digest, (await state.readDocument(documents.revision, cluster, digest)).document] as const;
  return new Map(await Promise.all([...digests].map(read)));
}

async function readByMachine<T>(bucket: Bucket<T>, cluster: string): Promise<Map<string, T>> {
  return new Map((await bucket.list(cluster)).map(({ key, value }) => [machineOfKey(key).machine, value]));
}
