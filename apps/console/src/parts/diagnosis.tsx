import type { Diagnosis, Trouble } from '@slipway/contracts';
import { Prose } from './prose';
import { Age } from './time';
import type { Tone } from './tone';

const USUAL = { label: 'Usually', tone: 'busy' } as const;
const CONFIDENCES = new Map<string, { label: string; tone: Tone }>([
  ['certain', { label: 'Cause', tone: 'bad' }],
  ['likely', { label: 'Likely cause', tone: 'warn' }],
]);

export const confidenceOf = ({ confidence }: Diagnosis) => CONFIDENCES.get(confidence) ?? USUAL;

export function DiagnosisNote({ diagnosis }: { diagnosis: Diagnosis }) {
  const { waitingFor, since, message, fix } = diagnosis;
  const { label, tone } = confidenceOf(diagnosis);
  return (
    <dl className={`diagnosis ${tone}`}>
      <dt>
        For <Age since={since} />
      </dt>
      <dd>
        <Prose text={waitingFor ?? 'It works, with a warning.'} />
      </dd>
      <Term name={label} text={message} />
      <Term name={tone === 'busy' ? 'To do' : 'Fix'} text={fix} />
    </dl>
  );
}

export function TroubleNote({ trouble, tone }: { trouble: Trouble; tone: 'bad' | 'warn' }) {
  return (
    <dl className={`diagnosis ${tone}`}>
      <Term name={tone === 'bad' ? 'Cause' : 'Warning'} text={trouble.message} />
      <Term name="Fix" text={trouble.fix} />
    </dl>
  );
}

function Term({ name, text }: { name: string; text: string }) {
  return (
    text !== '' && (
      <>
        <dt>{name}</dt>
        <dd>
          <Prose text={text} />
        </dd>
      </>
    )
  );
}
