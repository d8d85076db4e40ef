import { Injectable } from '@nestjs/common';
import {
  buckets,
  documents,
  machineKey,
  type MachineRef,
  type NodeReport,
  type nodeSync,
  Refusal,
  type ReplyOf,
} from '@slipway/contracts';
import { State } from '@slipway/runtime';
import { isSettled } from '../machines/progress';
import { ordersOf } from './assignment';
import { Beats } from './beats';
import { isWorthStoring, SETTLED_SYNC_MS, UNSETTLED_SYNC_MS, withHeard } from './reports';

/** Takes an agent's report and tells it its assignment. It decides nothing: the stored report starts a pass. */
@Injectable()
export class AgentSync {
  constructor(
    private readonly state: State,
    private readonly beats: Beats,
  ) {}

  async sync(from: MachineRef, report: NodeReport): Promise<ReplyOf<typeof nodeSync>> {
    const plan = await this.state.bucket(buckets.plans).read(from.cluster);
    const machine = plan?.machines.find(({ name }) => name === from.machine);
    if (!plan || !machine) {
      throw new Refusal({
        code: 'UnknownMachine',
        message: `Machine ${from.machine} is not in its cluster's plan.`,
        fix: 'If its VM has outlived its cluster, power it off and delete it.',
      });
    }
    // A report stored now could outlive the purge.
    if (plan.state !== 'active') return { syncAfterMs: SETTLED_SYNC_MS };

    const [{ document }] = await Promise.all([
      this.state.readDocument(documents.revision, from.cluster, plan.revision),
      this.store(from, report),
    ]);
    const orders = ordersOf(plan, document, machine);
    const syncAfterMs = isSettled(machine) ? SETTLED_SYNC_MS : UNSETTLED_SYNC_MS;
    return { ...orders, syncAfterMs, now: new Date().toISOString() };
  }

  private async store(from: MachineRef, report: NodeReport): Promise<void> {
    const now = new Date().toISOString();
    const reports = this.state.bucket(buckets.reports);
    const heardAt = (await this.state.bucket(buckets.heard).read(from.cluster))?.machines[from.machine];
    const { value } = await reports.modify(machineKey(from), (stored) =>
      stored && !isWorthStoring(report, withHeard(stored, heardAt), now) ? stored : { receivedAt: now, report },
    );
    if (value.receivedAt !== now) this.beats.note(from, undefined);
  }
}
