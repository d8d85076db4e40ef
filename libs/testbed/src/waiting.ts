import { setTimeout as delay } from 'node:timers/promises';

export interface Patience {
  /** By default a little less than a test may take, so that the failure names what was awaited. */
  readonly withinMs?: number;
  readonly everyMs?: number;
}

/** Repeats a check until it stops throwing, and throws its last error when time is up. */
export async function eventually<T>(
  check: () => T | Promise<T>,
  { withinMs = 50_000, everyMs = 20 }: Patience = {},
): Promise<T> {
  const deadline = Date.now() + withinMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await delay(everyMs);
  }
}

/** Reads until the value is accepted, and returns it. An error from `read` ends the wait. */
export async function until<T>(
  read: () => T | Promise<T>,
  accept: (value: T) => unknown = Boolean,
  { withinMs = 50_000, everyMs = 20 }: Patience = {},
): Promise<T> {
  const deadline = Date.now() + withinMs;
  for (;;) {
    const value = await read();
    if (accept(value)) return value;
    if (Date.now() > deadline) {
      throw new Error(`Gave up on ${String(accept === Boolean ? read : accept)}, at ${JSON.stringify(value)}`);
    }
    await delay(everyMs);
  }
}
