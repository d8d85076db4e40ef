import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../failure';
import { printNote } from '../terminal/output';
import { ServerFailure } from './server-failure';

/** What the stream was about is no more. */
export type Deleted = { readonly event: 'deleted' };
export type Lost = { readonly event: 'lost'; readonly reason: string };

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5_000;

/** A stream's events over as many connections as it takes, until its subject is gone or the signal ends it. */
export async function* reconnect<Event>(
  server: string,
  open: () => AsyncIterable<Event>,
  signal?: AbortSignal,
): AsyncGenerator<Event | Lost | Deleted> {
  let retryMs = FIRST_RETRY_MS;
  for (;;) {
    let reason = `${server} closed the connection.`;
    try {
      for await (const event of open()) {
        retryMs = FIRST_RETRY_MS;
        yield event;
      }
    } catch (error) {
      if (!(error instanceof ServerFailure) || error.kind === 'final') throw error;
      if (error.kind === 'absent') {
        yield { event: 'deleted' };
        return;
      }
      reason = error.message;
    }
    if (signal?.aborted) return;
    yield { event: 'lost', reason };
    if (!(await sleep(retryMs, true, { signal }).catch(() => false))) return;
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
  }
}

const isLost = (event: { readonly event: string }): event is Lost => event.event === 'lost';

/**
 * For a command with no timeout. It fails if the first connection does, since a wrong name or address would never
 * come right, and it reports each later outage once.
 */
export async function* keepFollowing<Event extends { readonly event: string }>(
  server: string,
  open: (again: boolean) => AsyncIterable<Event>,
): AsyncGenerator<Event | Deleted> {
  let state: 'new' | 'connected' | 'lost' = 'new';
  async function* connection(): AsyncGenerator<Event> {
    try {
      for await (const event of open(state !== 'new')) {
        if (state === 'lost') printNote('Connected again.');
        state = 'connected';
        yield event;
      }
    } catch (cause) {
      throw state === 'new' && cause instanceof ServerFailure ? new Failure(cause.message, { cause }) : cause;
    }
  }
  function lose(reason: string): void {
    if (state === 'new') throw new Failure(`${reason} Try again.`);
    if (state === 'connected') printNote(`${reason} Trying again.`);
    state = 'lost';
  }
  for await (const event of reconnect(server, connection)) {
    if (isLost(event)) lose(event.reason);
    else yield event;
  }
}
