import { messageOf, Refusal } from '@slipway/contracts';
import type { Host } from '../host/host';
import { type LogFile, readLogFiles } from '../logs/log-files';
import { findPodLogs, listStaticPods } from '../logs/pod-logs';
import { Loop } from '../loop/loop';
import type { Orders } from '../state/orders';
import { type Ending, readEnding } from './pod-endings';
import type { Status } from './status';

/** A program may print its usage after its complaint. */
const LINES_READ = 20;
/** Each new run takes a moment to fail again. */
const OVER_AFTER_MS = 6_000;

/** Reads in the control plane's logs why a pod keeps ending, since no API server may be there to ask. */
export class StaticPodWatch {
  readonly loop = new Loop({
    turn: () => Promise.resolve(this.look()),
    failed: (error, failures) => {
      if (failures % 30 === 3) this.host.log(`Cannot read the static pods' logs: ${messageOf(error)}`);
    },
    maxBackoffMs: 15_000,
  });
  private seenAtMs = -Infinity;

  constructor(
    private readonly host: Host,
    private readonly orders: Orders,
    private readonly status: Status,
  ) {
    orders.changed.add(this.loop.nudge);
  }

  private look(): number {
    const assignment = this.orders.current?.assignment;
    if (!assignment || this.orders.bundle?.runsApiServer === false) return 60_000;
    const endings = assignment.standDown ? [] : this.findEndings(assignment.machine);
    const ending = endings.find(({ isLasting }) => isLasting) ?? endings[0];
    if (ending) this.seenAtMs = performance.now();
    else if (performance.now() - this.seenAtMs < OVER_AFTER_MS) return 2_000;

    if (ending?.isLasting) this.status.failed('pods', new Refusal(ending.trouble), 1);
    else this.status.recovered('pods');
    this.status.observe({ suspicion: ending?.isLasting ? undefined : ending?.trouble });
    return ending || !this.status.observed.apiServerReady ? 2_000 : 15_000;
  }

  private findEndings(machine: string): Ending[] {
    const lastRuns = new Map<string, LogFile>();
    const files = findPodLogs(this.host, machine, listStaticPods(this.host, machine));
    for (const file of files.sort((a, b) => a.writtenAtMs - b.writtenAtMs))
      if (file.size > 0) lastRuns.set(file.source, file);
    return [...lastRuns].flatMap(([pod, file]) => {
      const { lines } = readLogFiles([file], { tail: LINES_READ });
      return (
        readEnding(
          pod,
          lines.map(({ text }) => text),
        ) ?? []
      );
    });
  }
}
