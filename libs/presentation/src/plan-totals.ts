import type { ChangedObject, ChangePlan } from '@slipway/contracts';
import { count } from './wording';

const sum = (amounts: readonly number[]) => amounts.reduce((total, amount) => total + amount, 0);

/** With `onlyLosses`, just what cannot be taken back. */
export function summarisePlan({ groups, objects }: ChangePlan, onlyLosses = false): string {
  const machines = (kind: 'replace' | 'delete') =>
    sum(groups.flatMap((group) => group[kind]).map((batch) => batch.machines.length));
  const objectsTo = (...actions: ChangedObject['action'][]) =>
    objects.filter(({ action }) => actions.includes(action)).length;
  const parts = [
    ['create', sum(groups.map(({ create }) => create)), 'machine', false],
    ['replace', machines('replace'), 'machine', true],
    ['delete', machines('delete'), 'machine', true],
    ['update the Nodes of', groups.filter(({ inPlace }) => inPlace.length > 0).length, 'group', false],
    ['apply', objectsTo('create', 'update'), 'object', false],
    ['restore', objectsTo('restore'), 'object', false],
    ['prune', objectsTo('prune'), 'object', true],
  ] as const;
  return parts
    .filter(([, amount, , isLoss]) => amount > 0 && (isLoss || !onlyLosses))
    .map(([verb, amount, noun]) => `${verb} ${count(amount, noun)}`)
    .join(', ');
}
