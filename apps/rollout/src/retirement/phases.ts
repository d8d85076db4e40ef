import { digestOf, etcdLayout } from '@slipway/cluster-model';
import type { Plan, PlannedMachine, Retirement, Trouble } from '@slipway/contracts';
import { buildAssignment } from '../agents/assignment';
import { freshReport } from '../agents/reports';
import { nameSome } from '../conditions/findings';
import { continueLeave } from '../etcd/leave';
import { hasStart, isJoinStep, type PlannedStep, readMembership } from '../etcd/members';
import { documentOf, elapsedMs, type Facts } from '../facts';
import { buildCordon, type NodePatch } from '../nodes/node-patch';
import { checkNode, type ObservedNode } from '../nodes/observed-node';
import type { ObservedPod } from '../nodes/observed-pod';
import { isOfAnotherEra } from '../restore/eras';
import { describeDrain, podsInTheWay } from './drain';

export interface Subject {
  readonly facts: Facts;
  readonly plan: Plan;
  readonly machine: PlannedMachine;
  readonly retirement: Retirement;
  /** Ours, by its provider ID. */
  readonly node: ObservedNode | undefined;
  /** The spec has rendered, and was just found to have no place for this machine. */
  readonly confirmed: boolean;
}

/** What a phase does next. With words alone, it waits. */
export interface Move {
  readonly detail: string;
  readonly trouble?: Trouble | undefined;
  readonly suspicion?: Trouble | undefined;
  readonly becomes?: PlannedMachine;
  readonly removedMember?: string | undefined;
  readonly step?: PlannedStep | undefined;
  readonly patch?: NodePatch;
  readonly evict?: readonly ObservedPod[];
  readonly deleteNode?: ObservedNode;
}

/** Gives nothing when it is done, which it reads from the facts, so a crash loses nothing. */
type Phase = (subject: Subject) => Move | undefined;

/** vsphere-iso detaches what is left, so a volume that a DaemonSet holds need not block for ever. */
const DETACH_PATIENCE_MS = 5 * 60_000;

const STAND_DOWN_PATIENCE_MS = 45_000;

const seeCluster: Phase = ({ facts }) =>
  facts.nodes.seen ? undefined : { detail: 'Paused: Slipway cannot read the Nodes' };

const cordon: Phase = ({ node }) =>
  node && !node.unschedulable ? { detail: 'Cordoning its Node', patch: buildCordon(node, true) } : undefined;

const confirm: Phase = ({ facts, confirmed, retirement }) => {
  if (confirmed || retirement.drainedAt) return undefined;
  return { detail: `Paused until ${facts.head.paused ? 'the cluster is resumed' : 'the latest spec can be acted on'}` };
};

const drain: Phase = ({ facts, machine, retirement, node }) => {
  if (retirement.drainedAt) return undefined;
  if (node) {
    const all = facts.pods.get(node.name);
    if (!all) return { detail: 'Draining: waiting for the list of its pods' };
    const pods = podsInTheWay(all, node, retirement, facts.now);
    const evict = pods.filter(({ dueAt }) => dueAt === undefined);
    if (pods.length > 0) return { ...describeDrain(pods, retirement, facts.now), evict };
  } else if (machine.joined) {
    // Its kubelet may be running the pods of a Node that we must not touch.
    const trouble = checkNode(facts.nodes, machine);
    if (trouble) return { detail: 'Cannot drain its Node', trouble };
  }
  return { detail: 'Drained', becomes: { ...machine, retirement: { ...retirement, drainedAt: facts.now } } };
};

const detachVolumes: Phase = ({ facts: { now }, retirement: { drainedAt = now }, node }) => {
  if (!node || node.volumes.length === 0 || node.notReady !== undefined) return undefined;
  if (Date.parse(now) - Date.parse(drainedAt) >= DETACH_PATIENCE_MS) return undefined;
  return { detail: `Waiting for ${nameSome(node.volumes)} to be detached` };
};

/** An API server without a member of its own must know of those that stay. */
const redirectApiServers: Phase = ({ facts, plan, machine }) => {
  if (machine.etcdStarts.length === 0 || machine.retirement?.dead) return undefined;
  const behind = plan.machines.filter((other) => {
    const report = freshReport(facts, other.name);
    if (other.role !== 'APIServer' || other.retirement || !report?.apiServerReady) return false;
    return !hasApplied(facts, plan, other);
  });
  if (behind.length === 0) return undefined;
  return { detail: `Waiting for ${nameSome(behind.map(({ name }) => name))} to stop using its etcd member` };
};

/** Its clients move to another API server before this one loses its etcd member, and not seconds after. */
const standDown: Phase = ({ facts, plan, machine, retirement, node }) => {
  if (machine.role === 'Node' || retirement.dead || !node || node.notReady !== undefined) return undefined;
  const { standsDownAt } = retirement;
  const detail = 'Handing its clients over to the other API servers';
  if (!standsDownAt) return { detail, becomes: { ...machine, retirement: { ...retirement, standsDownAt: facts.now } } };
  const isOver = elapsedMs(facts, standsDownAt) >= STAND_DOWN_PATIENCE_MS || hasApplied(facts, plan, machine);
  return isOver || retirement.leftEtcd.length > 0 || isLeavingEtcd(plan, machine) ? undefined : { detail };
};

const isLeavingEtcd = ({ etcd }: Plan, { name }: PlannedMachine) =>
  etcd.steps.some((step) => step.machine === name && !isJoinStep(step));

function hasApplied(facts: Facts, plan: Plan, machine: PlannedMachine): boolean {
  const assignment = buildAssignment(plan, documentOf(facts, plan.revision), machine);
  return freshReport(facts, machine.name)?.appliedAssignment === digestOf(assignment ?? {});
}

const leaveEtcd: Phase = ({ facts, plan, machine, retirement }) => {
  for (const layout of etcdLayout(documentOf(facts, plan.revision))) {
    const { steps } = plan.etcd;
    const mayBeMember =
      hasStart(machine, layout.name) ||
      steps.some((step) => step.cluster === layout.name && step.machine === machine.name);
    if (!mayBeMember || retirement.leftEtcd.includes(layout.name)) continue;
    const move = continueLeave(facts, readMembership(facts, layout, plan.machines, steps), machine);
    if (!move.gone) return move;
    const leftEtcd = [...retirement.leftEtcd, layout.name];
    const becomes = { ...machine, retirement: { ...retirement, leftEtcd } };
    return { detail: 'Left etcd', becomes, removedMember: move.memberId };
  }
  return undefined;
};

const markAbsent: Phase = ({ machine }) => ({ detail: 'Retired', becomes: { ...machine, desired: 'absent' } });

const destroyVm: Phase = ({ facts, machine }) => {
  const vm = facts.vms.get(machine.name);
  if (vm?.state === 'released') return undefined;
  const detail = (vm?.state === 'destroying' ? vm.detail : undefined) ?? 'Waiting for its VM to be destroyed';
  return { detail, trouble: vm?.trouble };
};

/** After the VM, since a kubelet that still ran would register again. */
const deleteNode: Phase = ({ node }) => node && { detail: 'Deleting its Node', deleteNode: node };

const PHASES: Record<PlannedMachine['desired'], readonly Phase[]> = {
  present: [seeCluster, confirm, cordon, drain, detachVolumes, redirectApiServers, standDown, leaveEtcd, markAbsent],
  absent: [destroyVm, seeCluster, deleteNode],
};

/** The move of the first phase that is not done. Nothing means that no trace of the machine is left. */
export function nextMove(subject: Subject): Move | undefined {
  const { plan, machine } = subject;
  // The API server that knew its Node is gone, and the next one waits for this machine to go.
  if (machine.desired === 'absent' && isOfAnotherEra(plan, machine)) return destroyVm(subject);
  for (const phase of PHASES[machine.desired]) {
    const move = phase(subject);
    if (move) return move;
  }
  return undefined;
}
