import { type ClusterDocument, endpointUrl } from '@slipway/cluster-model';
import type {
  AddonsRecord,
  AddonState,
  ClusterStatus,
  ClusterSummary,
  Diagnosis,
  Head,
  MachineStatus,
  Placement,
  Plan,
  PlannedMachine,
} from '@slipway/contracts';
import { about, diagnose, diagnoseAddon, diagnoseCondition, diagnoseMachine, mostTelling } from '../diagnosis/diagnose';
import { AWAITS_PLAN } from '../diagnosis/usual-causes';

export interface ClusterFacts {
  readonly uid: string;
  readonly head: Head;
  readonly document: ClusterDocument;
  readonly appliedAt: string;
  readonly plan: Plan | undefined;
}

export type Progress = Pick<Plan, 'generation' | 'conditions'> & {
  readonly addons?: { readonly recheck?: number | undefined } | undefined;
};

export function isClusterReady(head: Head, plan: Progress | undefined): boolean {
  const current = plan?.generation === head.generation && plan.addons?.recheck === head.recheck;
  return current && head.state === 'active' && plan.conditions.some(({ type, status }) => type === 'Ready' && status);
}

/** Whether the add-ons' record may add to the cluster's diagnosis. */
export function hasOpenAddons(plan: Plan | undefined): boolean {
  const condition = plan?.conditions.find(({ type }) => type === 'AddonsReady');
  return condition !== undefined && !['AddonsReady', 'NotAdmitted'].includes(condition.reason);
}

/** An add-on that is not critical keeps nothing waiting, so it is named only once the cluster is Ready. */
function addonConcerns({ head, plan, appliedAt }: ClusterFacts, record: AddonsRecord | undefined) {
  if (head.state !== 'active' || !hasOpenAddons(plan)) return [];
  return (record?.addons ?? [])
    .filter(({ critical, trouble, suspicion }) => (trouble ?? suspicion) && (critical || isClusterReady(head, plan)))
    .map((addon) => about(addon.name, diagnoseAddon(addon, appliedAt)));
}

/** Machines and add-ons come before conditions, most of which only wait for them. */
function diagnoseCluster(facts: ClusterFacts, addons: AddonsRecord | undefined): Diagnosis | undefined {
  const { head, plan, appliedAt } = facts;
  if (plan?.generation !== head.generation && head.state === 'active') {
    return diagnose({}, `Waiting for a plan of revision ${head.generation}`, appliedAt, AWAITS_PLAN);
  }
  return mostTelling([
    ...(plan?.machines ?? []).map((machine) => about(machine.name, diagnoseMachine(head.name, machine))),
    ...addonConcerns(facts, addons),
    ...(plan?.conditions ?? []).map(diagnoseCondition),
  ]);
}

export function buildSummary(facts: ClusterFacts, addons?: AddonsRecord): ClusterSummary {
  const { uid, head, document, plan } = facts;
  const deleting = head.state !== 'active';
  const machines = plan?.machines ?? [];
  return {
    name: head.name,
    uid,
    ready: isClusterReady(head, plan),
    generation: head.generation,
    observedGeneration: plan?.generation ?? 0,
    deleting,
    paused: head.paused,
    kubernetesVersion: document.cluster.spec.kubernetesVersion,
    endpoint: endpointUrl(document.cluster),
    machineCount: machines.length,
    readyMachineCount: machines.filter(({ stage }) => stage === 'Ready').length,
    createdAt: head.createdAt,
    backups: plan?.backups && { latest: plan.backups.latest, failure: plan.backups.failure },
    certificatesExpireAt: nextExpiry(machines),
    diagnosis: diagnoseCluster(facts, addons),
  };
}

function machineStatus(machine: PlannedMachine, head: Head): MachineStatus {
  const { name, group, role, address, stage, stageSince, createdAt, detail, trouble } = machine;
  return {
    ...{ name, group, role, address: address ?? null, stage, stageSince, createdAt, detail, trouble },
    replace: machine.replace ?? (head.replace?.includes(name) ? 'requested' : undefined),
    downSince: machine.downSince,
    certificatesExpireAt: machine.certificatesExpireAt,
    diagnosis: diagnoseMachine(head.name, machine),
  };
}

function addonStatus(addon: AddonState, { appliedAt }: ClusterFacts): ClusterStatus['addons'][number] {
  const { inventory, digest, suspicion, ...shown } = addon;
  return { ...shown, diagnosis: diagnoseAddon(addon, appliedAt) };
}

function restoreStatus({ head: { restore: order }, plan }: ClusterFacts): ClusterStatus['restore'] {
  if (order && order.id !== plan?.restore?.id) {
    return { id: order.id, backup: order.backup, stage: order.id === plan?.era ? 'Done' : 'Requested' };
  }
  return plan?.restore && { id: plan.restore.id, backup: plan.restore.backup, stage: plan.restore.stage };
}

export function nextExpiry(machines: readonly PlannedMachine[]): string | undefined {
  return machines
    .flatMap(({ desired, certificatesExpireAt }) => (desired === 'present' ? (certificatesExpireAt ?? []) : []))
    .sort((a, b) => Date.parse(a) - Date.parse(b))[0];
}

export function buildStatus(facts: ClusterFacts, addons?: AddonsRecord, placement?: Placement): ClusterStatus {
  const { head, plan } = facts;
  const spread = placement?.antiAffinity;
  return {
    ...buildSummary(facts, addons),
    conditions: plan?.conditions.map((condition) => ({ ...condition, diagnosis: diagnoseCondition(condition) })) ?? [],
    machines: plan?.machines.map((machine) => machineStatus(machine, head)) ?? [],
    addons: addons?.addons.map((addon) => addonStatus(addon, facts)) ?? [],
    restore: restoreStatus(facts),
    antiAffinity: spread && { rule: spread.rule, machines: spread.machines, warning: spread.warning },
  };
}
