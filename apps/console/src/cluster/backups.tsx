import type { BackupSummary, ClusterStatus } from '@slipway/contracts';
import { Card } from '../parts/card';
import { TroubleNote } from '../parts/diagnosis';
import { Empty, Pending } from '../parts/states';
import { Age } from '../parts/time';
import { clusterPath } from '../server/request';
import { useAnswer } from '../server/use-answer';

const MOST_SHOWN = 5;

export function Backups({ status: { name, backups } }: { status: ClusterStatus }) {
  const asked = useAnswer<BackupSummary[]>(backups && `${clusterPath(name)}/backups`, backups?.latest?.name);
  const stored = asked.answer ?? [];
  return (
    <Card
      title="Backups"
      aside={stored.length > MOST_SHOWN && <span className="quiet">{`newest ${MOST_SHOWN} of ${stored.length}`}</span>}
    >
      {!backups && <Empty title="Not scheduled">The spec names no store for backups.</Empty>}
      {backups?.failure && <TroubleNote trouble={backups.failure} tone="warn" />}
      {backups && !asked.answer && <Pending asked={asked} />}
      {asked.answer?.length === 0 && <Empty title="None has been taken yet" />}
      <ul className="items">
        {stored.slice(0, MOST_SHOWN).map(({ name, takenAt, kubernetesVersion, sizeBytes }) => (
          <li key={name} className="item">
            <b>{name}</b>
            <span className="quiet">{`${kubernetesVersion} · ${(sizeBytes / 2 ** 20).toFixed(1)} MiB`}</span>
            <span className="quiet end">
              <Age since={takenAt} /> ago
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
