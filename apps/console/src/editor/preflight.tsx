import type { PreflightReport } from '@slipway/contracts';
import { count } from '@slipway/presentation';
import { Failed } from '../parts/states';
import { type Failure, failureOf, request } from '../server/request';
import { bodyOf } from './draft';
import { type Problem, Problems } from './problems';

/** What preflight has against one text, or why it could not say. */
export interface Objections {
  readonly text: string;
  readonly problems: readonly Problem[];
  readonly failure?: Failure;
}

export async function runPreflight(text: string): Promise<Objections | undefined> {
  try {
    const { ok, checks } = await request<PreflightReport>('preflight', { method: 'POST', body: bodyOf(text) });
    // Several checks may share a cause.
    const problems = new Map(checks.flatMap(({ problems }) => problems).map((one) => [JSON.stringify(one), one]));
    return ok && problems.size === 0 ? undefined : { text, problems: [...problems.values()] };
  } catch (error) {
    return { text, problems: [], failure: failureOf(error) };
  }
}

export function PreflightNotes({ objections, onChoose }: { objections: Objections; onChoose: (one: Problem) => void }) {
  const { problems, failure } = objections;
  if (failure) return <Failed failure={failure} lead="Preflight did not finish, and nothing was stored." />;
  const title = `Preflight found ${count(problems.length, 'problem')}, and nothing was stored`;
  return <Problems title={title} problems={problems} onChoose={onChoose} />;
}
