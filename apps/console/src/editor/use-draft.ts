import { useEffect, useState } from 'react';
import { clusterPath } from '../server/request';
import { useIsOperator } from '../shell/caller';
import { guardUnsaved } from '../shell/route';
import type { Draft } from './draft';

/** Edits that a token's end cut short, until the next sign-in. Only in memory, since they hold private values. */
const interrupted = new Map<string, Draft>();

export const revisionPath = (name: string, generation: number, whole: boolean) =>
  `${clusterPath(name)}/revisions/${generation}${whole ? '/whole' : ''}`;

export function useDraft(name: string | undefined, first: Draft) {
  const key = `${useIsOperator()}/${name ?? ''}`;
  const [draft, setDraft] = useState(interrupted.get(key) ?? first);
  useEffect(() => {
    if (draft.text === draft.original) return void interrupted.delete(key);
    interrupted.set(key, draft);
    return guardUnsaved(() => interrupted.delete(key));
  }, [key, draft]);
  return [draft, setDraft] as const;
}
