import type { ClusterSummary } from '@slipway/contracts';
import { count } from '@slipway/presentation';
import { useDeferredValue, useMemo } from 'react';
import { Freshness, LiveMark } from '../parts/freshness';
import { Heading } from '../parts/heading';
import { Empty } from '../parts/states';
import { useMinute } from '../server/clock';
import { useStream } from '../server/use-stream';
import { useIsOperator } from '../shell/caller';
import { setQuery, useRoute } from '../shell/route';
import { FleetTable } from './fleet-table';
import { listClusters, reduceFleet } from './listing';
import { Totals } from './totals';

export function FleetPage() {
  const stream = useStream('fleet/watch', reduceFleet);
  const isOperator = useIsOperator();
  return (
    <>
      <Heading text="Fleet">
        <LiveMark stream={stream} />
        <a className={`button end ${isOperator ? 'primary' : ''}`} href="#/new">
          {isOperator ? 'New cluster' : 'Plan a cluster'}
        </a>
      </Heading>
      <Freshness stream={stream} />
      {stream.data?.length === 0 ? (
        <div className="card">
          <Empty title="No clusters yet">
            <a href="#/new">Write a spec here</a>, or run <code>slipway apply -f cluster.yaml</code>. Clusters appear as
            soon as they are applied.
          </Empty>
        </div>
      ) : (
        stream.data && <Fleet clusters={stream.data} />
      )}
    </>
  );
}

function Fleet({ clusters }: { clusters: readonly ClusterSummary[] }) {
  const { query } = useRoute();
  const typed = query.get('search') ?? '';
  const search = useDeferredValue(typed);
  const show = query.get('show') ?? '';
  const sort = query.get('sort') ?? 'health';
  const nowMs = useMinute();
  const listed = useMemo(
    () => listClusters(clusters, { search, show, sort }, nowMs),
    [clusters, search, show, sort, nowMs],
  );

  return (
    <>
      <Totals clusters={clusters} show={show} nowMs={nowMs} />
      <div className="card">
        <div className="card-head">
          <input
            type="search"
            aria-label="Search clusters"
            aria-keyshortcuts="/"
            placeholder="Search by name, version or cause  ( / )"
            value={typed}
            onChange={({ target }) => setQuery({ search: target.value })}
          />
          <span className="quiet" role="status">
            {listed.length < clusters.length && `${listed.length} of `}
            {count(clusters.length, 'cluster')}
          </span>
        </div>
        {listed.length > 0 ? (
          <FleetTable clusters={listed} sort={sort} nowMs={nowMs} />
        ) : (
          <Empty title="No cluster matches">
            <button onClick={() => setQuery({ search: '', show: '' })}>Show all</button>
          </Empty>
        )}
      </div>
    </>
  );
}
