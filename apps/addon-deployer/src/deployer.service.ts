import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { type Addon, digestOf } from '@slipway/cluster-model';
import { type AddonAdmission, addonCertificate, addonSecretValues, buckets, documents } from '@slipway/contracts';
import type { addonDryRun, ReplyOf, RequestOf } from '@slipway/contracts';
import { type KubeClient, KubeClients } from '@slipway/kube';
import {
  EventLog,
  Log,
  Messenger,
  type PassResult,
  type Reconciler,
  Reconcilers,
  Settings,
  State,
} from '@slipway/runtime';
import { z } from 'zod';
import { readAdmission, Superseded, watchAdmission } from './deployment/admission';
import { deploySet } from './deployment/deploy-set';
import { Ledger } from './deployment/ledger';
import { openRecord } from './deployment/open-record';
import { dryRun, notLookedAt } from './dry-run/dry-run';
import { withScope } from './scope';
import { fillingSecrets } from './secrets/filling-secrets';

const DeployerSettings = z.object({
  SLIPWAY_ADDON_DRIFT_SECONDS: z.coerce.number().positive().max(86_400).default(300),
});

@Injectable()
export class DeployerService implements OnModuleDestroy {
  private readonly clients: KubeClients;
  private readonly reconciler: Reconciler;
  private readonly driftEveryMs: number;
  private readonly timeline: EventLog;
  /** Most writes to a plan leave its admission alone, and need no call to the cluster. */
  private readonly settled = new Map<string, { readonly recordVersion: number; readonly checkAgainAt: number }>();

  constructor(
    private readonly state: State,
    private readonly log: Log,
    private readonly messenger: Messenger,
    reconcilers: Reconcilers,
    settings: Settings,
  ) {
    this.driftEveryMs = settings.read(DeployerSettings).SLIPWAY_ADDON_DRIFT_SECONDS * 1000;
    this.timeline = new EventLog(state.bucket(buckets.addonEvents), log);
    this.clients = new KubeClients((publicKey, cluster) => messenger.request(addonCertificate, { cluster, publicKey }));
    this.reconciler = reconcilers.create({
      name: 'addons',
      pass: (cluster, signal) => this.pass(cluster, signal),
      keys: () => state.bucket(buckets.specs).keys(),
    });
  }

  request(cluster: string): Promise<void> {
    return this.reconciler.announce(cluster);
  }

  /** It writes nothing, so it needs no lease. */
  async dryRun(request: RequestOf<typeof addonDryRun>): Promise<ReplyOf<typeof addonDryRun>> {
    const { cluster } = request;
    const { admission } = await readAdmission(this.state, cluster);
    if (!admission) return notLookedAt(request, 'the cluster has no API server yet');
    const { addons } = await this.state.readDocument(documents.addonSet, cluster, admission.set);
    const record = await this.state.bucket(buckets.addons).read(cluster);
    return dryRun(request, addons, record, this.clientFor(cluster, admission, addons));
  }

  onModuleDestroy(): void {
    this.clients.close();
  }

  private async pass(cluster: string, signal: AbortSignal): Promise<PassResult | undefined> {
    const { head, admission } = await readAdmission(this.state, cluster);
    if (head?.state !== 'active') {
      this.clients.drop(cluster);
      this.settled.delete(cluster);
    }
    if (head?.state === 'purging') await this.state.purgeCluster('addon-deployer', cluster);
    if (!admission) return undefined;
    try {
      return { requeueAfterMs: await withScope(signal, (scope) => this.deploy(cluster, admission, scope)) };
    } catch (error) {
      if (error instanceof Superseded) return { requeueAfterMs: 0 };
      throw error;
    }
  }

  private clientFor(cluster: string, { apiServers }: AddonAdmission, addons: readonly Addon[]): KubeClient {
    return fillingSecrets(this.clients.for(cluster, apiServers), addons, (keys) =>
      this.messenger.request(addonSecretValues, { cluster, keys }),
    );
  }

  /** Returns how long it is until the next pass is due. */
  private async deploy(cluster: string, admission: AddonAdmission, scope: AbortController): Promise<number> {
    const records = this.state.bucket(buckets.addons);
    const stored = await records.get(cluster);
    const settled = this.settled.get(cluster);
    if (stored?.value.admission === digestOf(admission) && stored.version === settled?.recordVersion) {
      const dueInMs = settled.checkAgainAt - performance.now();
      if (dueInMs > 0) return dueInMs;
    }
    this.settled.delete(cluster);

    const confirmAdmission = await watchAdmission(this.state, cluster, admission, scope);
    const { addons } = await this.state.readDocument(documents.addonSet, cluster, admission.set);
    // Every object is in an inventory before it is applied, so that a crash leaves none that we do not know of.
    const opened = await records.save(
      cluster,
      openRecord(admission, addons, stored?.value, new Date().toISOString()),
      stored,
    );
    const ledger = new Ledger(records, opened, this.timeline, this.log, scope);
    const kube = this.clientFor(cluster, admission, addons);
    try {
      const target = { kube, nodes: admission.nodes, confirmAdmission };
      if (!(await deploySet(addons, target, ledger, this.driftEveryMs, scope.signal))) return 0;
    } finally {
      await ledger.flushed();
    }
    this.settled.set(cluster, { recordVersion: ledger.version, checkAgainAt: performance.now() + this.driftEveryMs });
    return this.driftEveryMs;
  }
}
