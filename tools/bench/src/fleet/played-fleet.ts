import { randomInt } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { Applied, buckets, ClusterSummary, type Plan } from '@slipway/contracts';
import { Fleet, LOGIN, loopbackSpec, TEMPLATE } from '@slipway/stand-ins';
import { startVcenter, type Vcenter } from '@slipway/testbed';
import type { OnEnd } from '../benchmark';
import { type Served, serveSlipway } from '../site/served';

export const [MEMBERS, WORKERS] = [3, 7];
const PATIENCE_MS = 1_800_000;
const APPLIES_AT_ONCE = 4;

const isReadyAt = (plan: Plan | undefined, generation: number) =>
  plan?.generation === generation && plan.conditions.some(({ type, status }) => type === 'Ready' && status);

/** Slipway, one simulator and a stand-in for every machine. */
export class PlayedFleet {
  /** The generation that each cluster is to reach, by UID. */
  private readonly goals = new Map<string, number>();
  /** Those that have yet to be seen Ready since their plan was last written. */
  private readonly unsettled = new Set<string>();
  private readonly hinted = new Set<string>();
  private readonly firstNetwork = randomInt(16, 200) * 256;
  private readonly harms: string[] = [];
  readonly guests: Fleet;

  private constructor(
    readonly slipway: Served,
    readonly vcenter: Vcenter,
  ) {
    this.guests = new Fleet(vcenter, { onHarm: (harm) => this.harms.push(harm) });
    // A write that is seen on its way may yet lose, so it only says where to look.
    slipway.nats.subscribe(`$KV.${buckets.plans.name}.*`, {
      callback: (_error, message) => {
        const uid = message.subject.split('.')[2] ?? '';
        this.unsettled.add(uid);
        if (isReadyAt(message.json<Plan>(), this.goals.get(uid) ?? 1)) this.hinted.add(uid);
      },
    });
  }

  static async start(scratch: string, onEnd: OnEnd): Promise<PlayedFleet> {
    const vcenter = await startVcenter({ ...LOGIN, templates: [TEMPLATE], record: false });
    onEnd(() => vcenter.stop());
    const fleet = new PlayedFleet(await serveSlipway(scratch, onEnd), vcenter);
    onEnd(() => fleet.guests.stop());
    await fleet.slipway.call('PUT', 'secrets/vcenter', LOGIN);
    return fleet;
  }

  async apply(index: number, workers: number): Promise<Applied> {
    const [name, at] = [`c${index}`, this.firstNetwork + index];
    const network = `127.${Math.floor(at / 256)}.${at % 256}`;
    const spec = loopbackSpec({ name, network, vcenter: this.vcenter, secret: 'vcenter', members: MEMBERS, workers });
    const applied = Applied.parse(await this.slipway.call('PUT', `clusters/${name}`, spec));
    this.goals.set(applied.uid, applied.generation);
    this.unsettled.add(applied.uid);
    return applied;
  }

  async create(count: number): Promise<void> {
    const queue = Array.from({ length: count }).keys();
    const applyOn = async () => {
      for (const index of queue) await this.apply(index, WORKERS);
    };
    await Promise.all(Array.from({ length: APPLIES_AT_ONCE }, applyOn));
  }

  /** Until the stored plan of every cluster is Ready at its generation. */
  async settle(): Promise<void> {
    const plans = this.slipway.state.bucket(buckets.plans);
    for (let round = 1, deadline = performance.now() + PATIENCE_MS; this.unsettled.size > 0; round++) {
      if (this.harms.length > 0) throw new Error(`The fleet came to harm: ${this.harms.join('; ')}`);
      if (performance.now() > deadline) throw new Error(`${this.unsettled.size} clusters have not settled.`);
      await delay(50);
      const due = [...(round % 200 === 0 ? this.unsettled : this.hinted)];
      for (const uid of due) for (const set of [this.hinted, this.unsettled]) set.delete(uid);
      for (const uid of due) {
        // This process also plays every machine, and may be too busy to take an answer in time.
        const plan = await plans.read(uid).catch(() => void this.hinted.add(uid));
        if (!isReadyAt(plan, this.goals.get(uid) ?? 1)) this.unsettled.add(uid);
      }
    }
  }

  /** As a user would see it. */
  async confirmReady(): Promise<void> {
    const clusters = ClusterSummary.array().parse(await this.slipway.call('GET', 'clusters'));
    const ready = clusters.filter((cluster) => cluster.ready).length;
    if (ready !== this.goals.size) throw new Error(`Only ${ready} of ${this.goals.size} clusters are Ready.`);
  }
}
