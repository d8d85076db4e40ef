import type { ClusterStatus, MachineStatus } from '@slipway/contracts';
import { Badge } from '../parts/badge';
import { Card } from '../parts/card';
import { Empty } from '../parts/states';
import { Age } from '../parts/time';
import { useIsOperator } from '../shell/caller';
import { clusterLink } from '../shell/route';
import { Item } from './item';

const isReady = ({ stage }: MachineStatus) => stage === 'Ready';

export function Machines({ status: { name, machines } }: { status: ClusterStatus }) {
  const groups = [...new Set(machines.map(({ group }) => group))];
  return (
    <Card title="Machines">
      {groups.length === 0 && <Empty title="No machines" />}
      {groups.map((group) => {
        const members = machines.filter((machine) => machine.group === group);
        return (
          <div key={group}>
            <h3 className="band">
              {group}
              <span className="quiet">
                {members[0]?.role} · {members.filter(isReady).length} of {members.length} ready
              </span>
            </h3>
            <ul className="items">
              {members.map((machine) => (
                <Machine key={machine.name} cluster={name} machine={machine} />
              ))}
            </ul>
          </div>
        );
      })}
    </Card>
  );
}

function Machine({ cluster, machine }: { cluster: string; machine: MachineStatus }) {
  const { name, address, stage, stageSince, replace, downSince } = machine;
  const isOperator = useIsOperator();
  return (
    <Item {...machine} state={stage} since={stageSince} isWell={isReady(machine)}>
      <span>{address ?? 'no address yet'}</span>
      {isOperator && (
        <a href={`${clusterLink(cluster, 'logs')}?machine=${name}`} aria-label={`Logs of ${name}`}>
          Logs
        </a>
      )}
      {replace && <Badge tone="warn">to be replaced: {replace}</Badge>}
      {downSince && (
        <Badge tone="bad">
          silent for <Age since={downSince} />
        </Badge>
      )}
    </Item>
  );
}
