import type { ClusterStatus } from '@slipway/contracts';
import { LastBackup, NextExpiry } from '../fleet/figures';
import { Card } from '../parts/card';
import { DiagnosisNote, TroubleNote } from '../parts/diagnosis';
import { Notice } from '../parts/notice';
import { Empty } from '../parts/states';
import { Age, Moment } from '../parts/time';
import { useMinute } from '../server/clock';
import { Timeline } from '../timeline/timeline';
import { Backups } from './backups';
import { Item } from './item';
import { Machines } from './machines';

export function Overview({ status }: { status: ClusterStatus }) {
  const { paused, restore, diagnosis, antiAffinity } = status;
  return (
    <>
      {paused && (
        <Notice tone="warn" title={`Paused by ${paused.by}.`}>
          <p>
            Since <Moment at={paused.at} />. <code>slipway resume {status.name}</code> lets the work go on.
          </p>
        </Notice>
      )}
      {restore && restore.stage !== 'Done' && (
        <Notice tone="busy" title={`Restoring from ${restore.backup}: ${restore.stage}.`} />
      )}
      <Facts status={status} />
      {diagnosis && <DiagnosisNote diagnosis={diagnosis} />}
      {antiAffinity?.warning && <TroubleNote trouble={antiAffinity.warning} tone="warn" />}
      <Timeline status={status} />
      <div className="columns">
        <div className="stack">
          <Machines status={status} />
          <Addons status={status} />
        </div>
        <div className="stack">
          <Conditions status={status} />
          <Backups status={status} />
        </div>
      </div>
    </>
  );
}

function Facts({ status }: { status: ClusterStatus }) {
  const nowMs = useMinute();
  const facts = {
    Kubernetes: status.kubernetesVersion,
    'Machines ready': `${status.readyMachineCount} of ${status.machineCount}`,
    Revision: status.generation,
    'Last backup': <LastBackup cluster={status} />,
    'Certificate expiry': <NextExpiry cluster={status} nowMs={nowMs} />,
    Age: <Age since={status.createdAt} />,
    Endpoint: status.endpoint,
  };
  return (
    <dl className="card facts">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Conditions({ status: { conditions } }: { status: ClusterStatus }) {
  return (
    <Card title="Conditions">
      {conditions.length === 0 && <Empty title="The first plan has not been made yet" />}
      <ul className="items">
        {conditions.map(({ type, status, reason, message, ...rest }) => (
          <Item key={type} {...rest} name={type} state={status ? 'True' : reason} isWell={status} detail={message} />
        ))}
      </ul>
    </Card>
  );
}

function Addons({ status: { addons } }: { status: ClusterStatus }) {
  return (
    <Card title="Add-ons">
      {addons.length === 0 && <Empty title="None yet">Add-ons are applied once the Kubernetes API answers.</Empty>}
      <ul className="items">
        {addons.map((addon) => (
          <Item key={addon.name} {...addon} isWell={addon.state === 'Ready'}>
            {addon.critical && 'critical'}
          </Item>
        ))}
      </ul>
    </Card>
  );
}
