import type { ChangePlan } from '@slipway/contracts';
import { summarisePlan } from '@slipway/presentation';
import { useState } from 'react';
import { useIsOperator } from '../shell/caller';

interface Props {
  readonly plan: ChangePlan;
  readonly isApplying: boolean;
  /** By preflight. */
  readonly isObjectedTo: boolean;
  readonly onApply: (skipsPreflight: boolean) => void;
}

export function ApplyBar({ plan, isApplying, isObjectedTo, onApply }: Props) {
  const isOperator = useIsOperator();
  // A yes is for one plan, and does not pass to the next.
  const [accepted, setAccepted] = useState<ChangePlan>();
  return (
    <div className="apply">
      {!isOperator && <span className="quiet">A viewer can plan. Applying needs the role operator.</span>}
      {isOperator && plan.destructive && (
        <label className="check">
          <input
            type="checkbox"
            checked={accepted === plan}
            onChange={({ target }) => setAccepted(target.checked ? plan : undefined)}
          />
          Yes, {summarisePlan(plan, true)} in cluster {plan.name}
        </label>
      )}
      {isObjectedTo && (
        <button disabled={isApplying} onClick={() => onApply(true)}>
          Create all the same
        </button>
      )}
      <button
        className={`end ${plan.destructive ? 'danger' : 'primary'}`}
        disabled={!isOperator || isApplying || (plan.destructive && accepted !== plan)}
        onClick={() => onApply(false)}
      >
        {isApplying ? 'Applying…' : 'Apply'}
      </button>
    </div>
  );
}
