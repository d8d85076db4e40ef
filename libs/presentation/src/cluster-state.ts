import type { ClusterSummary } from '@slipway/contracts';

/** A pause hides neither Ready nor its absence, as kubectl shows a cordoned Node. */
export function stateOf({ deleting, ready, paused }: ClusterSummary): string {
  if (deleting) return 'Deleting';
  return `${ready ? 'Ready' : 'NotReady'}${paused ? ',Paused' : ''}`;
}
