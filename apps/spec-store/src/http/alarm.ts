import { setTimeout as delay } from 'node:timers/promises';

/** A stream that has nothing to say sends an empty line this often. */
export const HEARTBEAT_MS = 5_000;

/** Lets a stream rest between looks. A ring during a look is not lost: it cuts the next rest short. */
export class Alarm {
  private resting = new AbortController();

  constructor(stream: AbortSignal) {
    stream.addEventListener('abort', this.ring);
  }

  readonly ring = (): void => this.resting.abort();

  async rest(ms = HEARTBEAT_MS): Promise<void> {
    await delay(ms, undefined, { signal: this.resting.signal }).catch(() => undefined);
    this.resting = new AbortController();
  }
}
