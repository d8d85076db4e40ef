import type { ClusterSummary } from '@slipway/contracts';
import { lazy, Suspense } from 'react';
import { Loading } from '../parts/states';

const SpecPage = lazy(async () => ({ default: (await import('./spec-page')).SpecPage }));

/** CodeMirror is larger than all the rest, and a wall never needs it. */
export function LazyEditor({ cluster }: { cluster?: ClusterSummary }) {
  return (
    <Suspense fallback={<Loading />}>
      <SpecPage cluster={cluster} />
    </Suspense>
  );
}
