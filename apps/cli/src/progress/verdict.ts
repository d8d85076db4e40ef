import type { ClusterStatus, MachineStatus } from '@slipway/contracts';
import { formatDuration } from '@slipway/presentation';
import { keyOf, troublesOf } from './troubles';

export interface Target {
  readonly name: string;
  readonly uid: string;
  readonly generation: number;
  /** A machine that must have gone before Ready counts. */
  readonly replacing?: string;
}

export interface Goal extends Target {
  readonly until: 'ready' | 'gone';
}

export type Verdict =
  { readonly outcome: 'reached' | 'waiting' } | { readonly outcome: 'failed'; readonly reason: string };

/** Long enough for the services to have retried several times. */
export const STANDING_LIMIT_MS = 5 * 60_000;

/** These follow from the spec alone. Any other condition's trouble, such as a refused login, can pass on a retry. */
const SPEC_CONDITIONS = ['Rendered', 'UpToDate'];

export const isLeaving = ({ stage }: MachineStatus) => stage === 'Retiring' || stage === 'Deleting';

/** Without a status, there is no cluster of that name. Another UID under the name also means that ours has gone. */
export function judge(goal: Goal, status: ClusterStatus | undefined): Verdict {
  const gone = status?.uid !== goal.uid;
  if (goal.until === 'gone') return { outcome: gone ? 'reached' : 'waiting' };
  if (gone || status.deleting) {
    const what = gone ? 'was deleted' : 'is being deleted';
    const reason = `Cluster ${goal.name} ${what}, so it will not become Ready. Apply its spec again once it has gone.`;
    return { outcome: 'failed', reason };
  }
  if (!status.ready || status.generation < goal.generation) return { outcome: 'waiting' };
  const old = status.machines.find(({ name }) => name === goal.replacing);
  if (!old) return { outcome: 'reached' };
  if (old.replace !== undefined || isLeaving(old)) return { outcome: 'waiting' };
  return { outcome: 'failed', reason: `The replacement of ${old.name} was cancelled, so the machine stays.` };
}

/** Ready does not wait for add-ons that are not critical. One that has failed has been checked. */
export function hasUncheckedAddons({ addons }: ClusterStatus): boolean {
  return addons.some(({ state, trouble }) => state !== 'Ready' && state !== 'Failed' && !trouble);
}

/** Why to stop before the timeout, if there is a reason. `since` is from `trackTroubles`. */
export function checkStuck(
  goal: Goal,
  status: ClusterStatus,
  since: ReadonlyMap<string, number>,
  nowMs: number,
): string | undefined {
  // What ails a machine is often why it is being replaced, and holds nothing up until it has to leave.
  const ailing = status.machines.filter((machine) => machine.replace !== undefined && !isLeaving(machine));
  const troubles = troublesOf(status).filter(
    ({ blocking, subject }) => blocking && !ailing.some(({ name }) => subject === `machine ${name}`),
  );
  // An older generation's trouble may be the very thing that the new spec mends.
  const current = goal.until === 'ready' && status.observedGeneration >= Math.max(goal.generation, status.generation);
  const codes = status.conditions.flatMap(({ type, trouble }) =>
    current && trouble && (SPEC_CONDITIONS.includes(type) || trouble.code === 'Paused') ? [trouble.code] : [],
  );
  if (codes.some((code) => code !== 'Paused')) return 'Its spec must change; waiting will not help.';
  // Just after a resume, the plan still says that it is paused.
  if (codes.length > 0 && status.paused) return `It is paused, so the work waits for \`slipway resume ${goal.name}\`.`;
  if (troubles.some((trouble) => nowMs - (since.get(keyOf(trouble)) ?? nowMs) >= STANDING_LIMIT_MS)) {
    return `A trouble has stood unchanged for ${formatDuration(STANDING_LIMIT_MS)}.`;
  }
  return undefined;
}
