import { Injectable } from '@nestjs/common';
import { buckets, machineKey, type Plan } from '@slipway/contracts';
import {
  type Entry,
  EventLog,
  Log,
  Messenger,
  type PassResult,
  type Reconciler,
  Reconcilers,
  State,
} from '@slipway/runtime';
import { randomUUID } from 'node:crypto';
import { LostReports } from '../agents/lost-reports';
import { readyApiServers } from '../agents/reports';
import { isReady } from '../conditions/findings';
import { isDeleting, type Records } from '../facts';
import { SETTLED_LOOK_MS } from '../flows/converge';
import { next } from '../next';
import { DrainAccess } from '../nodes/drain-access';
import { NodeAccess } from '../nodes/node-access';
import { nodesToDrain } from '../retirement/drain';
import { decisionLines } from './decision-log';
import { Glances } from './glances';
import { readRecords } from './read-records';
import { TimeToReady, withFirstReadyMark } from './time-to-ready';
import { timelineOf } from './timeline';

/** Reports start passes on a settled cluster too. They reuse the last look at its Nodes; a glance never does. */
const SETTLED_VIEW_MS = SETTLED_LOOK_MS - 5_000;
const AFTER_NODE_CONFLICT_MS = 50;

/** Read, decide, store the plan, act. */
@Injectable()
export class RolloutLoop {
  private readonly reconciler: Reconciler;
  private readonly events: EventLog;
  private readonly lostReports = new LostReports();

  constructor(
    private readonly state: State,
    private readonly messenger: Messenger,
    private readonly nodes: NodeAccess,
    private readonly drains: DrainAccess,
    private readonly glances: Glances,
    private readonly timeToReady: TimeToReady,
    private readonly log: Log,
    reconcilers: Reconcilers,
  ) {
    this.events = new EventLog(state.bucket(buckets.events), log);
    this.reconciler = reconcilers.create({
      name: 'clusters',
      passesAtOnce: 4,
      keys: () => state.bucket(buckets.specs).keys(),
      pass: (cluster, signal) => this.pass(cluster, signal),
    });
  }

  announce(cluster: string): Promise<void> {
    return this.reconciler.announce(cluster);
  }

  private async pass(cluster: string, signal: AbortSignal): Promise<PassResult | undefined> {
    this.glances.end(cluster);
    const stored = await this.state.bucket(buckets.plans).get(cluster);
    const head = await this.state.bucket(buckets.specs).read(cluster);
    if (head?.state !== 'active') {
      this.nodes.forget(cluster);
      this.drains.forget(cluster);
      this.lostReports.forget(cluster);
    }
    if (!head) return undefined;
    if (head.state === 'purging') {
      await this.state.purgeCluster('rollout', cluster);
      return undefined;
    }
    const records = await readRecords(this.state, cluster, head, stored?.value);
    const patienceMs = this.lostReports.patienceMs(cluster, records, performance.now());
    return patienceMs > 0 ? { requeueAfterMs: patienceMs } : this.advance(cluster, records, stored, signal);
  }

  private async advance(cluster: string, records: Records, stored: Entry<Plan> | undefined, signal: AbortSignal) {
    const { head, plan: previous } = records;
    const known = { ...records, now: new Date().toISOString() };
    const target = { cluster, servers: isDeleting(records) ? [] : readyApiServers(known, previous?.machines ?? []) };
    const settled = previous?.generation === head.generation && isReady(previous);
    const nodes = await this.nodes.read(target, settled ? SETTLED_VIEW_MS : 0, signal);
    const pods = await this.drains.readPods(target, nodesToDrain(nodes, previous), signal);

    const decision = next({ ...known, nodes, pods, nameSeed: randomUUID() });
    signal.throwIfAborted();
    const plan = withFirstReadyMark(previous, decision.plan);
    await this.state.bucket(buckets.plans).save(cluster, plan, stored);
    for (const [fields, message] of decisionLines(previous, plan)) this.log.info(fields, message);
    await this.timeToReady.observe(cluster, previous, plan);

    for (const machine of decision.wakes) this.messenger.wake({ cluster, machine });
    await this.events.append(cluster, timelineOf(previous, plan, known.now), signal);
    if (decision.watchNodes && nodes.seen) this.nodes.watch(target, () => void this.reconciler.request(cluster));
    else this.nodes.unwatch(cluster);
    // A heartbeat can make a patch lose, and the watch passes over heartbeats.
    const patched = await this.nodes.patch(target, decision.nodePatches, signal);
    await this.drains.evict(target, decision.evictions, signal);
    await this.drains.deleteNodes(target, decision.nodeDeletions, signal);
    await this.dropReports(cluster, records, decision.plan);
    if (!patched) return { requeueAfterMs: AFTER_NODE_CONFLICT_MS };
    if (decision.requeueAfterMs === undefined) return undefined;
    if (plan.state === 'active' && isReady(plan) && !decision.watchNodes) {
      const reports = new Map([...records.reports].filter(([name]) => plan.machines.some((one) => one.name === name)));
      this.glances.keep({ target, nodes, reports }, () => void this.reconciler.request(cluster));
      return undefined;
    }
    return { requeueAfterMs: Math.max(0, decision.requeueAfterMs - this.nodes.viewAgeMs(cluster)) };
  }

  private async dropReports(cluster: string, { reports }: Records, plan: Plan): Promise<void> {
    const bucket = this.state.bucket(buckets.reports);
    const planned = new Set(plan.machines.map(({ name }) => name));
    for (const machine of [...reports.keys()].filter((name) => !planned.has(name))) {
      const entry = await bucket.get(machineKey({ cluster, machine }));
      if (entry) await bucket.remove(entry);
    }
  }
}
