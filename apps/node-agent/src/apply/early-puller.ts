import { messageOf } from '@slipway/contracts';
import type { Host } from '../host/host';
import { Loop } from '../loop/loop';
import type { Status } from '../report/status';
import type { Orders } from '../state/orders';
import type { Progress } from '../state/progress';
import { pull } from '../tasks/images';

const REST_MS = 3_600_000;

/** Pulls the first add-ons' images while a new machine waits for the control plane. Nothing waits for this. */
export class EarlyPuller {
  readonly loop = new Loop({
    turn: (signal) => this.turn(signal),
    failed: (error) => this.host.log(messageOf(error)),
    maxBackoffMs: REST_MS,
  });

  constructor(
    private readonly host: Host,
    private readonly orders: Orders,
    private readonly progress: Progress,
    status: Status,
  ) {
    status.changed.add(this.loop.nudge);
  }

  /** One try for each: kubelet pulls whatever is missing, and its pod then shows what is wrong. */
  private async turn(signal: AbortSignal): Promise<number> {
    const { host, orders, progress } = this;
    const { bundle, current } = orders;
    if (bundle === undefined || progress.value.staged === undefined || progress.value.pulledEarly) return REST_MS;
    await progress.update(() => ({ pulledEarly: true }));
    for (const image of current?.assignment.earlyImages ?? []) {
      await pull({ host, bundle, signal }, image).catch((error: unknown) => host.log(messageOf(error)));
    }
    return REST_MS;
  }
}
