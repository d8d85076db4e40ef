import type { ClusterStatus, HistoryEntry } from '@slipway/contracts';
import { count } from '@slipway/presentation';
import { useState } from 'react';
import { Card } from '../parts/card';
import { Fields } from '../parts/fields';
import { Pending } from '../parts/states';
import { Moment } from '../parts/time';
import { clusterPath } from '../server/request';
import { useAnswer } from '../server/use-answer';
import { setQuery, useRoute } from '../shell/route';
import { Comparison } from './comparison';

const PAGE = 50;

function summarise({ generation, rollbackTo, changes }: HistoryEntry): string {
  if (generation === 1) return 'Created';
  return rollbackTo === undefined ? `${count(changes.length, 'field')} changed` : `Rollback to ${rollbackTo}`;
}

export function RevisionsTab({ status: { name, generation } }: { status: ClusterStatus }) {
  const { query } = useRoute();
  const [limit, setLimit] = useState(PAGE);
  const asked = useAnswer<HistoryEntry[]>(`${clusterPath(name)}/revisions?limit=${limit}`, generation);
  const entries = asked.answer?.toReversed() ?? [];
  const chosen = entries.find((entry) => String(entry.generation) === query.get('revision')) ?? entries[0];
  if (!chosen) return <Pending asked={asked} />;

  const others = [...entries.map((entry) => entry.generation), chosen.generation - 1, 0];
  const against = others.find((other) => String(other) === query.get('against')) ?? chosen.generation - 1;
  const picker = (
    <select aria-label="Compare with" value={against} onChange={({ target }) => setQuery({ against: target.value })}>
      {[...new Set(others)]
        .filter((other) => other !== chosen.generation)
        .map((other) => (
          <option key={other} value={other}>
            {other === 0 ? 'The whole spec' : `Compared with revision ${other}`}
          </option>
        ))}
    </select>
  );

  return (
    <div className="columns revisions">
      <Card title="Revisions">
        {entries.map((entry) => (
          <button
            key={entry.generation}
            className="revision"
            aria-current={entry === chosen}
            onClick={() => setQuery({ revision: String(entry.generation), against: '' })}
          >
            <b>Revision {entry.generation}</b>{' '}
            {entry.generation === generation && <span className="badge">current</span>}
            <span className="quiet">
              {summarise(entry)} by {entry.appliedBy}
            </span>
            <span className="quiet">
              <Moment at={entry.appliedAt} />
            </span>
          </button>
        ))}
        {entries.at(-1)?.generation !== 1 && (
          <button className="more" onClick={() => setLimit(limit + PAGE)}>
            Show older revisions
          </button>
        )}
      </Card>
      <Card title={`Revision ${chosen.generation}`} aside={picker}>
        <div className="body">
          {against === chosen.generation - 1 && <Fields fields={chosen.changes} />}
          <Comparison name={name} from={against} to={chosen.generation} />
        </div>
      </Card>
    </div>
  );
}
