import { useCallback, useEffect, useState } from 'react';
import { type Failure, failureOf, request } from './request';

export interface Asked<Answer> {
  readonly answer?: Answer;
  readonly failure?: Failure;
  readonly retry: () => void;
}

/** Asks again when `version` changes, and keeps the last answer meanwhile. Without a path it asks nothing. */
export function useAnswer<Answer>(path: string | undefined, version?: unknown): Asked<Answer> {
  const [attempt, setAttempt] = useState(0);
  const [outcome, setOutcome] = useState<{ path: string; answer?: Answer; failure?: Failure }>();

  useEffect(() => {
    if (path === undefined) return undefined;
    const left = new AbortController();
    void request<Answer>(path, { signal: left.signal })
      .then(
        (answer) => ({ answer }),
        (error: unknown) => ({ failure: failureOf(error) }),
      )
      .then((result) => left.signal.aborted || setOutcome({ path, ...result }));
    return () => left.abort();
  }, [path, version, attempt]);

  const retry = useCallback(() => setAttempt((last) => last + 1), []);
  return { ...(outcome?.path === path && outcome), retry };
}
