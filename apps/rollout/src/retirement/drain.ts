import type { Plan, Retirement, Trouble } from '@slipway/contracts';
import { nameSome } from '../conditions/findings';
import { isLost, type NodesView, type ObservedNode, ownNode } from '../nodes/observed-node';
import type { ObservedPod } from '../nodes/observed-pod';

/** A budget refuses for a while in most drains, until the pod evicted before is ready elsewhere. */
const [SUSPECT_AFTER_MS, BLOCKED_AFTER_MS] = [10_000, 2 * 60_000];

/** Only cordoned ones: a list from before the cordon could miss a pod. */
export function nodesToDrain(nodes: NodesView, plan: Plan | undefined): string[] {
  return (plan?.machines ?? [])
    .filter(({ retirement }) => retirement && retirement.drainedAt === undefined)
    .filter((machine) => ownNode(nodes, machine)?.unschedulable)
    .map(({ name }) => name);
}

/** The pods that keep a Node from being empty. */
export function podsInTheWay(pods: readonly ObservedPod[], node: ObservedNode, { since }: Retirement, now: string) {
  const isPast = (time: string | undefined, mark: string) => time !== undefined && Date.parse(time) < Date.parse(mark);
  return pods.filter((pod) => {
    if (pod.belongsToNode || pod.finished) return false;
    // It came in spite of the cordon, and so would the next one, for ever.
    if (pod.ignoresCordon && !isPast(pod.createdAt, since)) return false;
    if (node.notReady === undefined) return true;
    // No kubelet will confirm that these have stopped, and no budget counts them as healthy.
    return !isPast(pod.dueAt, now) && !(isLost(node, now) && !pod.ready);
  });
}

export function describeDrain(pods: readonly ObservedPod[], { since }: Retirement, now: string) {
  const nameOf = ({ namespace, name }: ObservedPod) => `${namespace}/${name}`;
  const held = pods.find(({ refusal, dueAt }) => refusal !== undefined && dueAt === undefined);
  if (!held) return { detail: `Draining: waiting for ${nameSome(pods.map(nameOf))} to stop` };
  const message = `Pod ${nameOf(held)} cannot be evicted: ${held.refusal ?? ''}`;
  const trouble: Trouble = {
    code: 'DrainBlocked',
    message,
    fix: 'Give the workload more ready replicas, loosen its budget, or put the spec back. Slipway keeps trying and never forces.',
  };
  const [detail, waitedMs] = [`Draining. ${message}`, Date.parse(now) - Date.parse(since)];
  if (waitedMs >= BLOCKED_AFTER_MS) return { detail, trouble };
  return { detail, suspicion: waitedMs >= SUSPECT_AFTER_MS ? trouble : undefined };
}
