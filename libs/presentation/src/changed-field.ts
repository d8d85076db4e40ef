import type { ChangedField } from '@slipway/contracts';

const DONE = { add: 'added', change: 'changed', remove: 'removed' };

/** Text goes bare unless it could be taken for something else. */
function show(value: unknown): string {
  if (value === undefined) return 'unset';
  const isPlain = typeof value === 'string' && /^[\w./:=@-]+$/.test(value) && value !== 'unset';
  return isPlain ? value : JSON.stringify(value);
}

export function phraseField({ group, path, action, before, after, withheld }: ChangedField): string {
  if (path === 'metadata.name') return `InstanceGroup ${show(after ?? before)} is ${DONE[action]}`;
  const what = withheld ? DONE[action] : `${show(before)} -> ${show(after)}`;
  return `${group === undefined ? '' : `${group}: `}${path}: ${what}`;
}
