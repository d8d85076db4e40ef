import type { ClusterStatus, WatchEvent } from '@slipway/contracts';
import { LazyEditor } from '../editor/lazy-editor';
import { State } from '../fleet/figures';
import { LogsTab } from '../logs/logs-tab';
import { Freshness, LiveMark } from '../parts/freshness';
import { Heading } from '../parts/heading';
import { Notice } from '../parts/notice';
import { NoSuchPage } from '../parts/states';
import { RevisionsTab } from '../revisions/revisions-tab';
import { useMinute } from '../server/clock';
import { clusterPath } from '../server/request';
import { useStream } from '../server/use-stream';
import { clusterLink } from '../shell/route';
import { EventsTab } from '../timeline/events-tab';
import { Overview } from './overview';

const TABS = Object.entries({ '': 'Overview', events: 'Events', logs: 'Logs', revisions: 'Revisions', spec: 'Spec' });

interface Watched {
  readonly status: ClusterStatus;
  readonly isDeleted?: boolean;
}

function reduceWatch(watched: Watched | undefined, line: WatchEvent): Watched | undefined {
  switch (line.event) {
    case 'status':
      return { status: line.status };
    case 'deleted':
      return watched && { ...watched, isDeleted: true };
    default:
      return watched;
  }
}

export function ClusterPage({ name, tab }: { name: string; tab: string }) {
  const stream = useStream(`${clusterPath(name)}/watch`, reduceWatch);
  const nowMs = useMinute();
  const status = stream.data?.status;
  const isGone = status !== undefined && (stream.data?.isDeleted === true || stream.failure?.status === 404);

  return (
    <>
      <Heading text={name}>
        {status && !isGone && (
          <>
            <span role="status" aria-label="State">
              <State cluster={status} nowMs={nowMs} />
            </span>
            <span className="end">
              <LiveMark stream={stream} />
            </span>
          </>
        )}
      </Heading>
      {isGone ? <Notice tone="warn" title={`Cluster ${name} has been deleted.`} /> : <Freshness stream={stream} />}
      {/* An edit outlives its cluster. */}
      {status && (!isGone || tab === 'spec') && (
        <>
          <nav className="tabs" aria-label="Cluster">
            {TABS.map(([id, label]) => (
              <a key={id} href={clusterLink(name, id)} aria-current={id === tab ? 'page' : undefined}>
                {label}
              </a>
            ))}
          </nav>
          {tab === 'spec' ? <LazyEditor cluster={status} /> : <Tab key={status.uid} tab={tab} status={status} />}
        </>
      )}
    </>
  );
}

function Tab({ tab, status }: { tab: string; status: ClusterStatus }) {
  if (tab === '') return <Overview status={status} />;
  if (tab === 'events') return <EventsTab name={status.name} />;
  if (tab === 'logs') return <LogsTab status={status} />;
  return tab === 'revisions' ? <RevisionsTab status={status} /> : <NoSuchPage />;
}
