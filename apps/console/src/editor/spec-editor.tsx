import type { Applied, ChangePlan, ClusterSummary } from '@slipway/contracts';
import { onlyFrom } from '@slipway/presentation';
import { useRef, useState } from 'react';
import { Card } from '../parts/card';
import { Notice } from '../parts/notice';
import { Empty, Failed, Loading } from '../parts/states';
import { clusterPath, type Failure, failureOf, request } from '../server/request';
import { clusterLink, leaveSaved } from '../shell/route';
import { ApplyBar } from './apply-bar';
import { CodeEditor, type CodeEditorHandle } from './code-editor';
import { bodyOf, type Draft, isSameBase } from './draft';
import { Overtaken } from './overtaken';
import { PlanView } from './plan-view';
import { type Objections, PreflightNotes, runPreflight } from './preflight';
import { type Problem, Problems } from './problems';
import { useDraft } from './use-draft';
import { usePlan } from './use-plan';

export function SpecEditor({ cluster, first }: { cluster?: ClusterSummary; first: Draft }) {
  const [draft, setDraft] = useDraft(cluster?.name, first);
  const planned = usePlan(cluster?.name, draft);
  const [isApplying, setApplying] = useState(false);
  const [refusal, setRefusal] = useState<Failure>();
  const [checked, setChecked] = useState<Objections>();
  const editor = useRef<CodeEditorHandle>(null);

  const { plan, failure } = planned ?? {};
  const problems = failure?.answer.problems;
  const objections = checked?.text === draft.text ? checked : undefined;
  const goTo = (problem: Problem) => editor.current?.goTo(problem);
  const planAgain = () => setDraft({ ...draft });
  const change = (next: Draft) => {
    setRefusal(undefined);
    setDraft(next);
  };
  // The plan may know of a newer revision before the cluster's stream does.
  const newer = [plan?.base, cluster].find((base) => base && !isSameBase(base, draft.base));

  async function apply({ name, base }: ChangePlan, skipsPreflight: boolean) {
    setApplying(true);
    const found = base || skipsPreflight ? undefined : await runPreflight(draft.text);
    setChecked(found);
    if (found) {
      setApplying(false);
      return;
    }
    try {
      await request<Applied>(clusterPath(name), { method: 'PUT', body: bodyOf(draft.text), headers: onlyFrom(base) });
      leaveSaved(clusterLink(name));
    } catch (error) {
      setRefusal(failureOf(error));
      setApplying(false);
      planAgain();
    }
  }

  return (
    <div className="columns editing">
      <Card
        title={draft.base ? `Spec, from revision ${draft.base.generation}` : 'Spec'}
        aside={<span className="quiet">Tab leaves the editor. Ctrl+] and Ctrl+[ indent.</span>}
      >
        <CodeEditor
          {...{ ref: editor, text: draft.text, problems: problems ?? objections?.problems, isLocked: isApplying }}
          onChange={(text) => change({ ...draft, text })}
        />
      </Card>
      <Card title={problems ? 'Problems' : 'Plan'}>
        {refusal && <Refused refusal={refusal} />}
        {cluster && newer && !isApplying && (
          <Overtaken name={cluster.name} draft={draft} newer={newer} onChange={change} />
        )}
        {!cluster && newer && (
          <Notice tone="bad" title={`There is already a cluster named ${plan?.name ?? ''}.`}>
            <p>Choose another name, or edit that cluster on its own page.</p>
          </Notice>
        )}
        {draft.text === draft.original ? (
          <Empty title="No edits yet">Problems and the plan appear here as you type.</Empty>
        ) : (
          !planned && <Loading text="Checking…" />
        )}
        {problems && <Problems problems={problems} onChoose={goTo} />}
        {objections && <PreflightNotes objections={objections} onChoose={goTo} />}
        {failure && !problems && <Failed failure={failure} retry={planAgain} />}
        {plan && (isApplying || !newer) && <PlanView plan={plan} />}
        {plan?.changed && (isApplying || (!newer && isSameBase(plan.base, draft.base))) && (
          <ApplyBar
            plan={plan}
            isApplying={isApplying}
            isObjectedTo={objections !== undefined}
            onApply={(skipsPreflight) => void apply(plan, skipsPreflight)}
          />
        )}
      </Card>
    </div>
  );
}

function Refused({ refusal: { status, message } }: { refusal: Failure }) {
  const isUnknown = status === 0 || status >= 500;
  return (
    <Notice tone="bad" title={isUnknown ? 'The spec may or may not have been stored.' : 'Nothing was applied.'}>
      <p>{message} Your text is still here.</p>
    </Notice>
  );
}
