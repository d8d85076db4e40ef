import { Injectable } from '@nestjs/common';
import type { ClusterDocument } from '@slipway/cluster-model';
import { buckets, documents, type Head, type MachineRef, type PlannedMachine } from '@slipway/contracts';
import { type Entry, logAbout, State } from '@slipway/runtime';
import type { Underway } from '../proposals/unfinished-upgrade';
import { refusal } from '../refusals';

export interface StoredCluster {
  readonly uid: string;
  readonly head: Entry<Head>;
  /** The head's revision. */
  readonly document: ClusterDocument;
  readonly appliedAt: string;
}

export const noSuchCluster = (name: string) =>
  refusal('NotFound', `There is no cluster "${name}".`, 'Run `slipway get clusters` to see those that exist.');

/** Finds clusters and machines, and refuses when there is none. */
@Injectable()
export class ClusterRecords {
  constructor(private readonly state: State) {}

  async find(uid: string): Promise<StoredCluster | undefined> {
    const specs = this.state.bucket(buckets.specs);
    const head = await specs.get(uid);
    if (!head) return undefined;
    try {
      const { document, appliedAt } = await this.state.readDocument(documents.revision, uid, head.value.revision);
      return { uid, head, document, appliedAt };
    } catch (error) {
      // Revisions go just before the head does.
      if (((await specs.read(uid))?.state ?? 'purging') === 'purging') return undefined;
      throw error;
    }
  }

  async byUid(uid: string): Promise<StoredCluster> {
    const cluster = await this.find(uid);
    if (!cluster) throw noSuchCluster(uid);
    return cluster;
  }

  async findByName(name: string): Promise<StoredCluster | undefined> {
    const claim = await this.state.bucket(buckets.names).read(name);
    if (claim) logAbout(claim.cluster);
    return claim && this.find(claim.cluster);
  }

  async byName(name: string): Promise<StoredCluster> {
    const cluster = await this.findByName(name);
    if (!cluster) throw noSuchCluster(name);
    return cluster;
  }

  async all(): Promise<StoredCluster[]> {
    const clusters = await Promise.all((await this.state.bucket(buckets.specs).keys()).map((uid) => this.find(uid)));
    return clusters
      .filter((cluster) => cluster !== undefined)
      .sort((a, b) => a.head.value.name.localeCompare(b.head.value.name));
  }

  /** Nothing is given out for a machine that is not planned, or is on its way out. */
  async plannedMachine({ cluster, machine }: MachineRef): Promise<PlannedMachine> {
    const plan = await this.state.bucket(buckets.plans).read(cluster);
    const planned = plan?.machines.find(({ name }) => name === machine);
    if (planned?.desired === 'present') return planned;
    throw refusal('Forbidden', `Machine ${machine} is not part of a cluster.`, 'If its VM still runs, switch it off.');
  }

  async underway({ uid, head }: StoredCluster): Promise<Underway> {
    const plan = await this.state.bucket(buckets.plans).read(uid);
    const revisions = [...new Set(plan?.machines.map(({ revision }) => revision))];
    const specs = await Promise.all(revisions.map((revision) => this.documentOf(uid, revision)));
    const order = head.value.restore;
    const unfinished = plan?.restore?.stage === 'Done' ? undefined : plan?.restore;
    return {
      running: specs.map(({ cluster }) => cluster.spec.kubernetesVersion),
      restoring: (order && order.id !== plan?.restore?.id ? order : unfinished)?.backup,
    };
  }

  async documentOf(uid: string, revision: string): Promise<ClusterDocument> {
    return (await this.state.readDocument(documents.revision, uid, revision)).document;
  }
}
