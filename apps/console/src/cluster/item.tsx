import type { Diagnosis, Trouble } from '@slipway/contracts';
import type { ReactNode } from 'react';
import { Badge } from '../parts/badge';
import { confidenceOf, DiagnosisNote, TroubleNote } from '../parts/diagnosis';
import { Prose } from '../parts/prose';
import { Age } from '../parts/time';
import type { Tone } from '../parts/tone';

interface Props {
  readonly name: string;
  readonly state: string;
  readonly isWell: boolean;
  readonly since?: string;
  readonly detail?: string;
  readonly trouble?: Trouble;
  readonly diagnosis?: Diagnosis;
  readonly children?: ReactNode;
}

function toneOf({ state, isWell, trouble, diagnosis }: Props): Tone {
  if (isWell) return (trouble ?? diagnosis) ? 'warn' : 'good';
  if (trouble || state === 'Failed' || state === 'NotReady') return 'bad';
  return diagnosis ? confidenceOf(diagnosis).tone : 'busy';
}

/** A machine, an add-on or a condition, and why it waits. */
export function Item(props: Props) {
  const { name, state, since, detail, trouble, diagnosis, children } = props;
  return (
    <li>
      <div className="item">
        <b>{name}</b>
        <span className="quiet about">{children}</span>
        <span className="quiet end">{since && <Age since={since} />}</span>
        <Badge tone={toneOf(props)}>{state}</Badge>
      </div>
      {detail && detail !== diagnosis?.waitingFor && detail !== (diagnosis ?? trouble)?.message && (
        <p className="quiet">
          <Prose text={detail} />
        </p>
      )}
      {diagnosis ? <DiagnosisNote diagnosis={diagnosis} /> : trouble && <TroubleNote trouble={trouble} tone="bad" />}
    </li>
  );
}
