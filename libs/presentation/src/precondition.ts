import type { PlanBase } from '@slipway/contracts';

/** Has the server refuse unless the cluster is still as the plan found it. */
export function onlyFrom(base: PlanBase | null): Record<string, string> {
  return base ? { 'if-match': `"${base.uid}:${base.generation}"` } : { 'if-none-match': '*' };
}
