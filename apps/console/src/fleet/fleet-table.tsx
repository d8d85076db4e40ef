import type { ClusterSummary } from '@slipway/contracts';
import { memo } from 'react';
import { confidenceOf } from '../parts/diagnosis';
import { Prose } from '../parts/prose';
import { Age } from '../parts/time';
import { clusterLink, setQuery } from '../shell/route';
import { LastBackup, NextExpiry, State } from './figures';

const COLUMNS = Object.entries({
  name: 'Cluster',
  health: 'Health',
  version: 'Version',
  machines: 'Machines',
  backup: 'Last backup',
  expiry: 'Certificate expiry',
});

interface Props {
  readonly clusters: readonly ClusterSummary[];
  readonly sort: string;
  readonly nowMs: number;
}

export const FleetTable = memo(function FleetTable({ clusters, sort, nowMs }: Props) {
  return (
    <table className="fleet">
      <thead>
        <tr>
          {COLUMNS.map(([id, label]) => (
            <th key={id} aria-sort={sort === id ? 'ascending' : sort === `-${id}` ? 'descending' : undefined}>
              <button onClick={() => setQuery({ sort: sort === id ? `-${id}` : id })}>{label}</button>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {clusters.map((cluster) => (
          <Row key={cluster.uid} cluster={cluster} nowMs={nowMs} />
        ))}
      </tbody>
    </table>
  );
});

const Row = memo(function Row({ cluster, nowMs }: { cluster: ClusterSummary; nowMs: number }) {
  const { name, kubernetesVersion, readyMachineCount, machineCount } = cluster;
  return (
    <tr>
      <th scope="row">
        <a href={clusterLink(name)}>{name}</a>
        <Why cluster={cluster} />
      </th>
      <td data-label="Health">
        <State cluster={cluster} nowMs={nowMs} />
      </td>
      <td data-label="Version">{kubernetesVersion}</td>
      <td data-label="Machines">
        <span className="meter">
          <span style={{ width: `${(100 * readyMachineCount) / Math.max(1, machineCount)}%` }} />
        </span>
        {readyMachineCount}/{machineCount}
      </td>
      <td data-label="Last backup">
        <LastBackup cluster={cluster} />
      </td>
      <td data-label="Certificate expiry">
        <NextExpiry cluster={cluster} nowMs={nowMs} />
      </td>
    </tr>
  );
});

function Why({ cluster: { diagnosis, backups } }: { cluster: ClusterSummary }) {
  if (!diagnosis) return backups?.failure && <p className="why">{backups.failure.message}</p>;
  const { label, tone } = confidenceOf(diagnosis);
  const wait = tone === 'busy' ? diagnosis.waitingFor : undefined;
  return (
    <p className={`why ${tone}`}>
      {wait === undefined && <b>{label}: </b>}
      <Prose text={wait ?? diagnosis.message} /> (
      <Age since={diagnosis.since} />)
    </p>
  );
}
