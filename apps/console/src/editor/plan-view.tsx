import type { ChangedField, ChangedFile, ChangePlan, GroupPlan } from '@slipway/contracts';
import { count, summarisePlan } from '@slipway/presentation';
import type { ReactNode } from 'react';
import { Badge } from '../parts/badge';
import { Diff } from '../parts/diff';
import { Fields } from '../parts/fields';
import { Notice } from '../parts/notice';
import { Prose } from '../parts/prose';
import type { Tone } from '../parts/tone';

const TONES: Partial<Record<string, Tone>> = {
  ...{ add: 'good', create: 'good', keep: 'idle' },
  ...{ replace: 'bad', delete: 'bad', remove: 'bad', prune: 'bad' },
};

function headlineOf(plan: ChangePlan): string {
  if (!plan.changed) return 'This is the same as the spec in force.';
  const totals = summarisePlan(plan).replace(/, (?=[^,]*$)/, ' and ');
  return totals === '' ? 'No machine or add-on object changes.' : `This will ${totals}.`;
}

export function PlanView({ plan }: { plan: ChangePlan }) {
  const { name, base, fields, groups, files, objects, notes } = plan;
  return (
    <>
      <Notice tone={plan.destructive ? 'warn' : 'busy'} title={headlineOf(plan)}>
        {!base && <p>{`Cluster ${name} is new: Kubernetes ${plan.kubernetesVersion} at ${plan.endpoint}`}</p>}
        {notes.map((note) => (
          <p key={note}>
            <Prose text={note} />
          </p>
        ))}
      </Notice>
      <Part title="Spec">
        {fields.length > 0
          ? [
              <li key="fields">
                <Fields fields={fields} />
              </li>,
            ]
          : []}
      </Part>
      <Part title="Machines">{groups.flatMap(stepsOf)}</Part>
      <Part title="Files and units, on new machines">
        {files.map((file, index) => (
          <Step key={index} {...file} subject={`${file.path} (${file.groups.join(', ')})`} />
        ))}
      </Part>
      <Part title="Add-on objects">
        {objects.map(({ addon, kind, namespace, name, ...rest }, index) => (
          <Step key={index} {...rest} subject={`${addon}: ${kind} ${namespace ? `${namespace}/` : ''}${name}`} />
        ))}
      </Part>
    </>
  );
}

function stepsOf({ group, create, createCauses, replace, delete: deleted, inPlace }: GroupPlan): ReactNode[] {
  const step = (action: string, what: string, causes: readonly ChangedField[]) => (
    <Step key={`${group} ${action} ${what}`} action={action} subject={`${group}: ${what}`} causes={causes} />
  );
  return [
    ...(create > 0 ? [step('create', count(create, 'machine'), createCauses)] : []),
    ...replace.map(({ machines, causes }) => step('replace', machines.join(', '), causes)),
    ...deleted.map(({ machines, causes }) => step('delete', machines.join(', '), causes)),
    ...(inPlace.length > 0 ? [step('update', 'Nodes, in place', inPlace)] : []),
  ];
}

function Part({ title, children }: { title: string; children: ReactNode[] }) {
  return (
    children.length > 0 && (
      <>
        <h3 className="band">{title}</h3>
        <ul className="items">{children}</ul>
      </>
    )
  );
}

interface StepProps extends Pick<ChangedFile, 'diff' | 'note'> {
  readonly action: string;
  readonly subject: string;
  readonly causes?: readonly ChangedField[];
}

function Step({ action, subject, causes = [], diff, note }: StepProps) {
  return (
    <li>
      <Badge tone={TONES[action] ?? 'busy'}>{action}</Badge> {subject}
      <Fields fields={causes} />
      {note && <p className="quiet">{note}</p>}
      {diff && (
        <details>
          <summary>Diff</summary>
          <Diff hunks={diff} />
        </details>
      )}
    </li>
  );
}
