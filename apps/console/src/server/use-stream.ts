import { useEffect, useState } from 'react';
import { Store, useStore } from '../store';
import { clock } from './clock';
import { follow } from './follow';
import type { Failure } from './request';

export interface Stream<Data> {
  readonly data?: Data;
  readonly phase: 'connecting' | 'live' | 'retrying' | 'refused' | 'ended';
  readonly failure?: Failure;
  /** Since when `data` has not been kept current. */
  readonly staleSince?: string;
}

/** `data` is undefined at the start of each connection. */
export type Reducer<Data, Line> = (data: Data | undefined, line: Line) => Data | undefined;

const CONNECTING: Stream<never> = { phase: 'connecting' };

// A browser allows six connections to a host over all its tabs, so a hidden one gives its own up.
const isVisible = new Store(!document.hidden);
document.addEventListener('visibilitychange', () => isVisible.set(!document.hidden));

const now = () => new Date(clock.get()).toISOString();

export function useStream<Data, Line extends { event: string }>(
  path: string,
  reduce: Reducer<Data, Line>,
): Stream<Data> {
  const [state, setState] = useState<Stream<Data> & { path?: string }>(CONNECTING);
  const stream: Stream<Data> = state.path === path ? state : CONNECTING;
  const isWanted = useStore(isVisible) && stream.phase !== 'ended';

  useEffect(() => {
    if (!isWanted) return undefined;
    const left = new AbortController();
    const update = (change: (last: Stream<Data>) => Stream<Data>) =>
      setState((last) => ({ ...change(last.path === path ? last : CONNECTING), path }));
    void follow<Line>(
      path,
      {
        onLine: (line, isFirst) =>
          update(({ data }) => ({
            data: reduce(isFirst ? undefined : data, line) ?? data,
            phase: line.event === 'end' ? 'ended' : 'live',
          })),
        onBreak: (failure, willRetry) =>
          update(({ data, staleSince = now() }) => ({
            ...{ data, failure, staleSince },
            phase: willRetry ? 'retrying' : 'refused',
          })),
      },
      left.signal,
    );
    return () => {
      left.abort();
      update((last) => (last.phase === 'live' ? { data: last.data, phase: 'connecting', staleSince: now() } : last));
    };
  }, [path, reduce, isWanted]);

  return stream;
}
