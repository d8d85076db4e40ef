import type { ClusterStatus } from '@slipway/contracts';
import { useState } from 'react';
import { TroubleNote } from '../parts/diagnosis';
import { Freshness } from '../parts/freshness';
import { Empty } from '../parts/states';
import { clusterPath } from '../server/request';
import { useStream } from '../server/use-stream';
import { useIsOperator } from '../shell/caller';
import { setQuery, useRoute } from '../shell/route';
import { reduceLogs } from './log-buffer';
import { LogLines } from './log-lines';

export function LogsTab({ status }: { status: ClusterStatus }) {
  const isOperator = useIsOperator();
  const machine = useRoute().query.get('machine') ?? status.machines[0]?.name;
  if (isOperator && machine !== undefined) return <Logs status={status} machine={machine} />;
  return (
    <div className="card">
      {isOperator ? (
        <Empty title="This cluster has no machines yet" />
      ) : (
        <Empty title="Logs need the role operator">
          An admin can make such a token with <code>slipway token create --role operator</code>.
        </Empty>
      )}
    </div>
  );
}

function Logs({ status, machine }: { status: ClusterStatus; machine: string }) {
  const unit = useRoute().query.get('unit') ?? '';
  const [follows, setFollows] = useState(true);
  const [search, setSearch] = useState('');
  const query = new URLSearchParams({ follow: String(follows), ...(unit && { unit }) }).toString();
  const path = `${clusterPath(status.name)}/machines/${encodeURIComponent(machine)}/logs?${query}`;
  const stream = useStream(path, reduceLogs);

  // The list outlasts a change of unit, so that the arrow keys can go through it.
  const [units, setUnits] = useState<readonly string[]>([]);
  if (stream.data && stream.data.units !== units) setUnits(stream.data.units);

  return (
    <div className="card">
      <div className="card-head controls">
        <label>
          Machine
          <select value={machine} onChange={({ target }) => setQuery({ machine: target.value, unit: '' })}>
            {[...new Set([...status.machines.map(({ name }) => name), machine])].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <label>
          Unit
          <select value={unit} onChange={({ target }) => setQuery({ machine, unit: target.value })}>
            {[...new Set(['', ...units, unit])].map((name) => (
              <option key={name} value={name}>
                {name || 'Everything'}
              </option>
            ))}
          </select>
        </label>
        <label className="check">
          <input type="checkbox" checked={follows} onChange={({ target }) => setFollows(target.checked)} />
          Follow
        </label>
        <input
          className="end"
          type="search"
          aria-label="Search these lines"
          placeholder="Search these lines  ( / )"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      </div>
      <Freshness stream={stream} />
      {stream.data?.trouble && <TroubleNote trouble={stream.data.trouble} tone="warn" />}
      {stream.data && <LogLines key={path} lines={stream.data.lines} search={search} />}
    </div>
  );
}
