import { setTimeout as delay } from 'node:timers/promises';
import { Controller } from '@nestjs/common';
import { buckets, nodeBeat, nodeSync, type ReplyOf } from '@slipway/contracts';
import { Answers, type Change, coalesce, type NodeCall, OnChange } from '@slipway/runtime';
import { AgentSync } from '../agents/agent-sync';
import { Beats } from '../agents/beats';
import { RolloutLoop } from './rollout-loop';

const VM_EVENTS_EVERY_MS = 250;

@Controller()
export class RolloutController {
  /** A new VM's record is written five times, and a pass reads those of all its cluster's machines. */
  private readonly requestForVm = coalesce(async (cluster) => {
    await Promise.all([this.loop.announce(cluster), delay(VM_EVENTS_EVERY_MS, undefined, { ref: false })]);
  });

  constructor(
    private readonly loop: RolloutLoop,
    private readonly agents: AgentSync,
    private readonly beats: Beats,
  ) {}

  @Answers(nodeSync)
  sync({ from, body }: NodeCall<typeof nodeSync>): Promise<ReplyOf<typeof nodeSync>> {
    return this.agents.sync(from, body.report);
  }

  @Answers(nodeBeat)
  beat({ from, body }: NodeCall<typeof nodeBeat>): ReplyOf<typeof nodeBeat> {
    this.beats.note(from, body.mark);
    return { now: new Date().toISOString() };
  }

  @OnChange(buckets.specs)
  onHead({ cluster }: Change): Promise<void> {
    return this.loop.announce(cluster);
  }

  @OnChange(buckets.renders)
  onRender({ cluster }: Change): Promise<void> {
    return this.loop.announce(cluster);
  }

  @OnChange(buckets.vms)
  onVm({ cluster }: Change): Promise<void> {
    return this.requestForVm(cluster);
  }

  @OnChange(buckets.placements)
  onPlacement({ cluster }: Change): Promise<void> {
    return this.loop.announce(cluster);
  }

  @OnChange(buckets.enrolments)
  onEnrolment({ cluster }: Change): Promise<void> {
    return this.loop.announce(cluster);
  }

  @OnChange(buckets.distress)
  onDistress({ cluster }: Change): Promise<void> {
    return this.loop.announce(cluster);
  }

  @OnChange(buckets.reports)
  onReport({ cluster }: Change): Promise<void> {
    return this.loop.announce(cluster);
  }

  @OnChange(buckets.addons)
  onAddons({ cluster }: Change): Promise<void> {
    return this.loop.announce(cluster);
  }
}
