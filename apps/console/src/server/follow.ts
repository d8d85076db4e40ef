import { parseJson, splitLines } from '@slipway/presentation';
import { type Failure, failureOf, open } from './request';

/** Heartbeats come every 5 s. */
const SILENCE_LIMIT_MS = 12_000;
const LONGEST_PAUSE_MS = 15_000;
/** Asking again would not change these. */
const FINAL_STATUSES = [400, 401, 403];

export interface Follower<Line> {
  /** `isFirst` marks the start of a connection, whose lines replace those of the last. */
  onLine(line: Line, isFirst: boolean): void;
  onBreak(failure: Failure, willRetry: boolean): void;
}

/** Reads lines of JSON until the line `end` or the signal, and connects again after any other ending. */
export async function follow<Line extends { event: string }>(
  path: string,
  follower: Follower<Line>,
  signal: AbortSignal,
): Promise<void> {
  for (let failures = 0; ; failures++) {
    let cause: unknown;
    try {
      let isFirst = true;
      for await (const text of splitLines(readChunks(path, signal))) {
        if (signal.aborted) return;
        // Only a connection that lasts resets the back-off.
        if (!isFirst) failures = 0;
        const line = parseJson(text) as Line | undefined;
        if (!line) continue;
        follower.onLine(line, isFirst);
        if (line.event === 'end') return;
        isFirst = false;
      }
    } catch (error) {
      cause = error;
    }
    if (signal.aborted) return;
    const failure = failureOf(cause);
    const willRetry = !FINAL_STATUSES.includes(failure.status);
    follower.onBreak(failure, willRetry);
    if (!willRetry) return;
    const pauseMs = Math.min(LONGEST_PAUSE_MS, 1_000 * 2 ** failures) * (0.5 + Math.random() / 2);
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}

async function* readChunks(path: string, signal: AbortSignal): AsyncGenerator<string> {
  const connection = new AbortController();
  const watchSilence = () => setTimeout(() => connection.abort(), SILENCE_LIMIT_MS);
  let silence = watchSilence();
  try {
    const { body } = await open(path, { signal: AbortSignal.any([signal, connection.signal]) });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      clearTimeout(silence);
      silence = watchSilence();
      yield chunk.value;
    }
  } finally {
    clearTimeout(silence);
    connection.abort();
  }
}
