import type { RevisionText } from '@slipway/contracts';
import { diffTexts } from '@slipway/presentation';
import { useMemo } from 'react';
import { Diff } from '../parts/diff';
import { Pending } from '../parts/states';
import { clusterPath } from '../server/request';
import { useAnswer } from '../server/use-answer';

/** Never shows private values. With a `from` of 0, it shows all of `to`. */
export function Comparison({ name, from, to }: { name: string; from: number; to: number }) {
  const before = useAnswer<RevisionText>(from > 0 ? `${clusterPath(name)}/revisions/${from}` : undefined);
  const after = useAnswer<RevisionText>(`${clusterPath(name)}/revisions/${to}`);
  const change = useMemo(
    () => before.answer && after.answer && diffTexts(before.answer.spec, after.answer.spec),
    [before.answer, after.answer],
  );
  if (!after.answer) return <Pending asked={after} />;
  if (from > 0 && !change) return <Pending asked={before} />;
  return (
    <>
      {!change && <pre className="code whole">{after.answer.spec}</pre>}
      {change?.diff !== undefined && <Diff hunks={change.diff} />}
      {change && change.diff === undefined && (
        <p>{change.note ? `The change is ${change.note}.` : 'The texts are alike.'}</p>
      )}
      {(after.answer.withheld || before.answer?.withheld) && (
        <p className="quiet">Private values are withheld, so a change to one does not show in the text.</p>
      )}
    </>
  );
}
