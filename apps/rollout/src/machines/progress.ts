import { digestOf, etcdLayout } from '@slipway/cluster-model';
import type { Plan, PlannedMachine, Trouble } from '@slipway/contracts';
import { buildAssignment } from '../agents/assignment';
import { freshReport } from '../agents/reports';
import { type Finding, met, nameSome, unmet } from '../conditions/findings';
import { findConcerns } from '../diagnosis/concerns';
import { votersOf } from '../etcd/members';
import { documentOf, type Facts } from '../facts';
import type { NodePatch } from '../nodes/node-patch';
import { checkNode, ownNode } from '../nodes/observed-node';
import { statusOf } from './stage';
import { clipStatus, withStatus } from './status';

/** Gives each machine its stage, from its VM, its agent and its Node. */
export function assessMachines(
  facts: Facts,
  plan: Plan,
  addressTroubles: ReadonlyMap<string, Trouble>,
  nodePatches: readonly NodePatch[],
): PlannedMachine[] {
  const document = documentOf(facts, plan.revision);
  const voters = etcdLayout(document).map(({ name }) => votersOf(plan.machines, plan.etcd.steps, name));
  const fetcher = plan.restore?.stage === 'Fetching' ? plan.restore.founder : undefined;
  const unpatched = new Set(nodePatches.map(({ name }) => name));

  return plan.machines.map((planned) => {
    const { name } = planned;
    const report = freshReport(facts, name);
    const node = ownNode(facts.nodes, planned);
    const assignment = buildAssignment(plan, document, planned);
    const machine = {
      ...planned,
      joined: planned.joined || (node !== undefined && report?.cloudInitDisabled === true),
      certificatesExpireAt: report?.certificatesExpireAt ?? planned.certificatesExpireAt,
    };
    const status = statusOf({
      machine,
      vm: facts.vms.get(name),
      enrolled: facts.enrolments.has(name),
      report,
      assignmentApplied: assignment !== undefined && report?.appliedAssignment === digestOf(assignment),
      awaitsEtcd:
        planned.etcdSlot !== undefined && name !== fetcher && voters.some((members) => !members.includes(planned)),
      nodesSeen: facts.nodes.seen,
      node,
      nodeNeedsPatch: unpatched.has(name),
      trouble: addressTroubles.get(name) ?? checkNode(facts.nodes, planned),
      concerns: findConcerns(facts, planned, report),
    });
    return withStatus(machine, clipStatus(status, plan.machines.length), facts.now);
  });
}

export function isSettled({ stage, detail, trouble }: PlannedMachine): boolean {
  return stage === 'Ready' && detail === undefined && trouble === undefined;
}

export function checkMachines(machines: readonly PlannedMachine[]): Finding {
  const type = 'MachinesReady';
  if (machines.length === 0) return unmet(type, 'NotPlanned', 'No machine is planned.');
  const pending = machines.filter((machine) => !isSettled(machine));
  if (pending.length === 0) return met(type, 'Every machine is ready.');
  const stuck = pending.find(({ trouble }) => trouble);
  if (stuck?.trouble) {
    const message = `${stuck.name} (${stuck.stage}): ${stuck.trouble.message}`;
    return unmet(type, 'MachineInTrouble', message, { ...stuck.trouble, message });
  }
  return unmet(type, 'WaitingForMachines', `Waiting for ${nameSome(pending.map(({ name }) => name))}.`);
}
