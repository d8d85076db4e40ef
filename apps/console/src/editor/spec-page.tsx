import type { ClusterSummary, RevisionText } from '@slipway/contracts';
import { useState } from 'react';
import { Notice } from '../parts/notice';
import { Pending } from '../parts/states';
import { useAnswer } from '../server/use-answer';
import { useIsOperator } from '../shell/caller';
import { SpecEditor } from './spec-editor';
import { STARTER } from './starter';
import { revisionPath } from './use-draft';

export function SpecPage({ cluster }: { cluster: ClusterSummary | undefined }) {
  if (cluster) return <Stored cluster={cluster} />;
  return <SpecEditor first={{ base: null, original: STARTER, text: STARTER }} />;
}

function Stored({ cluster }: { cluster: ClusterSummary }) {
  const isOperator = useIsOperator();
  // A newer revision must not replace the text under the user's hands.
  const [base] = useState({ uid: cluster.uid, generation: cluster.generation });
  const asked = useAnswer<RevisionText>(revisionPath(cluster.name, base.generation, isOperator));
  if (!asked.answer) return <Pending asked={asked} />;
  const { spec, withheld } = asked.answer;
  return (
    <>
      {withheld && !isOperator && (
        <Notice tone="idle" title="Private values are withheld from a viewer.">
          <p>To get a plan, put a value of your own in the place of each.</p>
        </Notice>
      )}
      <SpecEditor cluster={cluster} first={{ base, original: spec, text: spec }} />
    </>
  );
}
