import type { Stream } from '../server/use-stream';
import { Badge } from './badge';
import { Notice } from './notice';
import { Failed, Loading } from './states';
import { Age } from './time';

export function LiveMark({ stream: { phase, data } }: { stream: Stream<unknown> }) {
  if (phase === 'live') return <Badge tone="good">Live</Badge>;
  if (phase === 'connecting') return <Badge tone="idle">Connecting</Badge>;
  return data === undefined || phase === 'ended' ? null : <Badge tone="bad">Stale</Badge>;
}

/** Says why a stream has nothing to show, or that what it shows is old. */
export function Freshness({ stream: { data, phase, failure, staleSince } }: { stream: Stream<unknown> }) {
  if (data === undefined) return failure ? <Failed failure={failure} /> : <Loading />;
  if (!failure || staleSince === undefined) return null;
  return (
    <Notice tone="bad" title="What you see is out of date.">
      <p>
        {failure.message} Updates stopped{' '}
        <span aria-live="off">
          <Age since={staleSince} />
        </span>{' '}
        ago. {phase === 'retrying' && 'The console keeps trying.'}
      </p>
    </Notice>
  );
}
