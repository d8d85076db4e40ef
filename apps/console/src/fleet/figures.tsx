import type { ClusterSummary } from '@slipway/contracts';
import { stateOf } from '@slipway/presentation';
import { Badge } from '../parts/badge';
import { Age, Expiry } from '../parts/time';
import { expiresSoon, healthOf } from './health';

interface Props {
  readonly cluster: ClusterSummary;
  readonly nowMs: number;
}

export function State({ cluster, nowMs }: Props) {
  return <Badge tone={healthOf(cluster, nowMs).tone}>{stateOf(cluster).replace(',', ', ')}</Badge>;
}

export function LastBackup({ cluster: { backups } }: Pick<Props, 'cluster'>) {
  if (!backups) return <span className="quiet">not scheduled</span>;
  return (
    <>
      {backups.latest ? (
        <>
          <Age since={backups.latest.takenAt} /> ago
        </>
      ) : (
        'none yet'
      )}{' '}
      {backups.failure && <Badge tone="warn">failing</Badge>}
    </>
  );
}

export function NextExpiry({ cluster, nowMs }: Props) {
  if (cluster.certificatesExpireAt === undefined) return <span className="quiet">not reported</span>;
  const expiry = <Expiry at={cluster.certificatesExpireAt} />;
  return expiresSoon(cluster, nowMs) ? <Badge tone="warn">{expiry}</Badge> : expiry;
}
