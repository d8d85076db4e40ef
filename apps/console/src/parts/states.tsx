import type { ReactNode } from 'react';
import type { Failure } from '../server/request';
import type { Asked } from '../server/use-answer';
import { Notice } from './notice';
import { Prose } from './prose';

export function Loading({ text = 'Loading…' }: { text?: string }) {
  return (
    <p className="loading" role="status">
      {text}
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function NoSuchPage() {
  return (
    <Empty title="The console has no such page.">
      <a href="#/">Go to the fleet</a>
    </Empty>
  );
}

export function Failed({ failure, lead = '', retry }: { failure: Failure; lead?: string; retry?: () => void }) {
  return (
    <Notice tone="bad" title={`${lead} ${failure.message}`.trim()}>
      <p>
        <Prose text={failure.answer.fix} />
      </p>
      {retry && <button onClick={retry}>Try again</button>}
    </Notice>
  );
}

/** Stands in for an answer that has not come. */
export function Pending({ asked: { failure, retry } }: { asked: Asked<unknown> }) {
  return failure ? <Failed failure={failure} retry={retry} /> : <Loading />;
}
