import type { ChangePlan } from '@slipway/contracts';
import { useEffect, useState } from 'react';
import { clusterPath, type Failure, failureOf, request } from '../server/request';
import { bodyOf, type Draft, nameIn } from './draft';

const PAUSE_MS = 600;

export interface Planned {
  /** What was sent. Only this may be applied. */
  readonly draft: Draft;
  readonly plan?: ChangePlan;
  readonly failure?: Failure;
}

/** The server's answer to this very draft, asked for once typing pauses. */
export function usePlan(name: string | undefined, draft: Draft): Planned | undefined {
  const [planned, setPlanned] = useState<Planned>();
  useEffect(() => {
    if (draft.text === draft.original) return undefined;
    const outdated = new AbortController();
    const ask = async () => {
      const call = { method: 'POST', body: bodyOf(draft.text), signal: outdated.signal } as const;
      const outcome = await request<ChangePlan>(`${clusterPath(name ?? nameIn(draft.text))}/plan`, call).then(
        (plan) => ({ plan }),
        (error: unknown) => ({ failure: failureOf(error) }),
      );
      if (!outdated.signal.aborted) setPlanned({ draft, ...outcome });
    };
    const timer = setTimeout(() => void ask(), PAUSE_MS);
    return () => {
      clearTimeout(timer);
      outdated.abort();
    };
  }, [name, draft]);
  return planned?.draft === draft ? planned : undefined;
}
