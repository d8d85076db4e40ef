import type { ChangePlan } from '@slipway/contracts';
import { summarisePlan } from '@slipway/presentation';
import { Failure } from '../failure';
import { withPrompts } from '../input/prompt';

/** Returns only after a yes. `canAsk` is false when standard input has carried the spec. */
export async function confirmPlan(plan: ChangePlan, canAsk: boolean): Promise<void> {
  const losses = `This will ${summarisePlan(plan, true)} in cluster ${plan.name}.`;
  if (!canAsk) {
    throw new Failure(`${losses} Standard input held the spec and cannot answer, so nothing was stored. Add --yes.`);
  }
  const answer = await withPrompts((ask) => ask(`${losses} Go on? [y/N] `));
  if (answer === undefined) throw new Failure('There was no answer, so nothing was stored. In a script, add --yes.');
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new Failure('The answer was not yes, so nothing was stored.');
}
