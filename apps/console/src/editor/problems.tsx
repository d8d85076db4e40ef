import type { ApiError } from '@slipway/contracts';
import { count } from '@slipway/presentation';
import { Prose } from '../parts/prose';
import { isInDraft } from './draft';

export type Problem = NonNullable<ApiError['problems']>[number];

interface Props {
  readonly title?: string;
  readonly problems: readonly Problem[];
  readonly onChoose: (one: Problem) => void;
}

export function Problems({ title, problems, onChoose }: Props) {
  return (
    <>
      <p className="band" role="status">
        {title ?? `${count(problems.length, 'problem')} to mend before there is a plan`}
      </p>
      <ul className="items">
        {problems.map((problem, index) => (
          <li key={index}>
            <div className="item">
              {problem.line !== undefined && isInDraft(problem) && (
                <button className="badge marked bad" onClick={() => onChoose(problem)}>
                  Line {problem.line}
                </button>
              )}
              {problem.path && <code>{problem.path}</code>}
            </div>
            <p>
              <Prose text={problem.message} />
            </p>
            <p className="quiet">
              <Prose text={problem.fix} />
            </p>
          </li>
        ))}
      </ul>
    </>
  );
}
