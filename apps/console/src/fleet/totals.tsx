import type { ClusterSummary } from '@slipway/contracts';
import { setQuery } from '../shell/route';
import { healthOf, HEALTHS } from './health';

interface Props {
  readonly clusters: readonly ClusterSummary[];
  readonly show: string;
  readonly nowMs: number;
}

/** The counts by health are also the filter. */
export function Totals({ clusters, show, nowMs }: Props) {
  const sum = (field: 'machineCount' | 'readyMachineCount') => clusters.reduce((total, one) => total + one[field], 0);
  return (
    <div className="tiles" role="group" aria-label="Totals and filter">
      <button className="tile" aria-pressed={show === ''} onClick={() => setQuery({ show: '' })}>
        <span>All clusters</span> <b>{clusters.length}</b>
      </button>
      {HEALTHS.map(({ id, label, tone }) => {
        const amount = clusters.filter((cluster) => healthOf(cluster, nowMs).id === id).length;
        return (
          <button
            key={id}
            className={`tile ${amount > 0 ? tone : ''}`}
            aria-pressed={show === id}
            onClick={() => setQuery({ show: show === id ? '' : id })}
          >
            <span>{label}</span> <b>{amount}</b>
          </button>
        );
      })}
      <div className="tile">
        <span>Machines ready</span>{' '}
        <b>
          {sum('readyMachineCount')} <small>/ {sum('machineCount')}</small>
        </b>
      </div>
    </div>
  );
}
