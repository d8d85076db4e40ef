export const BRISK_MS = 100;

/** Doubles from 100 ms, with jitter so that a fleet does not come back in step. */
export function backoffMs(failures: number, ceilingMs: number): number {
  return Math.min(ceilingMs, BRISK_MS * 2 ** (failures - 1)) * (0.5 + Math.random() / 2);
}

export interface Work {
  /** Returns how long to rest. The signal aborts when the agent stops. */
  turn(signal: AbortSignal): Promise<number>;
  failed(error: unknown, failures: number): void;
  readonly maxBackoffMs: number;
}

/** Does one piece of work over and over, never twice at once. A nudge during a turn is not lost. */
export class Loop {
  private readonly stopping = new AbortController();
  private running: Promise<void> | undefined;
  private nudges = 0;
  private wake: (() => void) | undefined;

  constructor(private readonly work: Work) {}

  start(): void {
    this.running ??= this.run(this.stopping.signal);
  }

  readonly nudge = (): void => {
    this.nudges += 1;
    this.wake?.();
  };

  async stop(): Promise<void> {
    this.stopping.abort();
    this.nudge();
    await this.running;
  }

  private async run(signal: AbortSignal): Promise<void> {
    const stopped = () => signal.aborted;
    for (let failures = 0; !stopped();) {
      const nudges = this.nudges;
      let restMs: number;
      try {
        restMs = await this.work.turn(signal);
        failures = 0;
      } catch (error) {
        if (stopped()) return;
        this.work.failed(error, ++failures);
        restMs = backoffMs(failures, this.work.maxBackoffMs);
      }
      if (nudges === this.nudges) await this.rest(restMs);
    }
  }

  private rest(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.wake?.(), ms);
      this.wake = () => {
        clearTimeout(timer);
        this.wake = undefined;
        resolve();
      };
    });
  }
}
