import type { PlanBase, RevisionText } from '@slipway/contracts';
import { Notice } from '../parts/notice';
import { Pending } from '../parts/states';
import { Comparison } from '../revisions/comparison';
import { useAnswer } from '../server/use-answer';
import { useIsOperator } from '../shell/caller';
import { carryOver, type Draft } from './draft';
import { revisionPath } from './use-draft';

interface Props {
  readonly name: string;
  readonly draft: Draft;
  readonly newer: PlanBase;
  readonly onChange: (draft: Draft) => void;
}

/** Applying the draft as it stands would undo someone's change, so the user chooses first. */
export function Overtaken({ name, draft, newer: { uid, generation }, onChange }: Props) {
  const asked = useAnswer<RevisionText>(revisionPath(name, generation, useIsOperator()), uid);
  if (!asked.answer) return <Pending asked={asked} />;
  const original = asked.answer.spec;
  const goOnWith = (text: string) => () => onChange({ base: { uid, generation }, original, text });
  const isEdited = draft.text !== draft.original;
  const merged = isEdited ? carryOver(draft, original) : undefined;
  const isSameCluster = draft.base?.uid === uid;

  return (
    <Notice
      tone="warn"
      title={
        isSameCluster ? `Revision ${generation} was applied meanwhile.` : 'This cluster was deleted and made anew.'
      }
    >
      {isSameCluster && <Comparison name={name} from={draft.base.generation} to={generation} />}
      <div className="actions">
        {merged !== undefined && <button onClick={goOnWith(merged)}>Keep both changes</button>}
        {isEdited && <button onClick={goOnWith(draft.text)}>Keep only my text</button>}
        <button onClick={goOnWith(original)}>
          {isEdited ? 'Drop my edit and load' : 'Load'} revision {generation}
        </button>
      </div>
    </Notice>
  );
}
