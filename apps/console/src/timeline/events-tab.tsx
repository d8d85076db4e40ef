import { useState } from 'react';
import { Badge } from '../parts/badge';
import { Card } from '../parts/card';
import { Freshness } from '../parts/freshness';
import { Prose } from '../parts/prose';
import { Empty } from '../parts/states';
import { Moment } from '../parts/time';
import { useEvents } from './use-events';

const PAGE = 200;

export function EventsTab({ name }: { name: string }) {
  const stream = useEvents(name);
  const [search, setSearch] = useState('');
  const [most, setMost] = useState(PAGE);
  const events = (stream.data ?? [])
    .filter(({ name, level, reason, message }) =>
      [name, level, reason, message].join(' ').toLowerCase().includes(search.toLowerCase()),
    )
    .reverse();

  const searchBox = (
    <input
      type="search"
      aria-label="Search events"
      placeholder="Search, or type “warning”  ( / )"
      value={search}
      onChange={({ target }) => setSearch(target.value)}
    />
  );
  return (
    <Card title="Events" aside={searchBox}>
      <Freshness stream={stream} />
      {stream.data && events.length === 0 && <Empty title={search ? 'No event matches' : 'Nothing has happened yet'} />}
      <ul className="items events">
        {events.slice(0, most).map(({ id, at, kind, name, level, reason, message }) => (
          <li key={id}>
            <span className="quiet">
              <Moment at={at} />
            </span>
            <b>{name ?? kind}</b>
            <span>
              {level === 'warning' ? <Badge tone="warn">{reason}</Badge> : <span className="badge">{reason}</span>}
            </span>
            <span>
              <Prose text={message} />
            </span>
          </li>
        ))}
      </ul>
      {events.length > most && (
        <button className="more" onClick={() => setMost(most + PAGE)}>
          Show older events
        </button>
      )}
    </Card>
  );
}
