import type { ChangedFile, ChangedObject, ChangePlan, GroupPlan } from '@slipway/contracts';
import { count, summarisePlan } from '@slipway/presentation';
import { oneLine } from '../terminal/printable';
import { describeField } from './describe-field';

const SIGNS = { add: '+', create: '+', change: '~', update: '~', restore: '~', remove: '-', prune: '-', keep: '=' };

const indent = (lines: readonly string[], by = 2) => lines.map((line) => ' '.repeat(by) + line);
const section = (title: string, lines: readonly string[]) => (lines.length === 0 ? [] : ['', title, ...indent(lines)]);

export function describePlan(plan: ChangePlan): string {
  const notes = plan.notes.map((note) => oneLine(`Note: ${note}`));
  if (!plan.base) return [...describeNew(plan), ...notes].join('\n');
  const { generation } = plan.base;
  const totals = summarisePlan(plan);
  return [
    plan.changed
      ? `Cluster ${plan.name}: generation ${generation} -> ${generation + 1}`
      : `Cluster ${plan.name}: the spec is the same as generation ${generation}.`,
    ...section('Spec', plan.fields.map(describeField)),
    ...section(plan.changed ? 'Machines' : 'Machines, still to do', plan.groups.flatMap(describeGroup)),
    ...section('Files and units, on new machines', plan.files.flatMap(describeFile)),
    ...section('Add-on objects', plan.objects.flatMap(describeObject)),
    '',
    ...notes,
    totals === '' ? 'Plan: no changes to machines or add-on objects.' : `Plan: ${totals}.`,
  ].join('\n');
}

function describeNew({ name, kubernetesVersion, endpoint, groups, objects }: ChangePlan): string[] {
  const addons = [...new Set(objects.map(({ addon }) => addon))].map((addon) => {
    const applied = objects.filter((object) => object.addon === addon && object.action === 'create');
    return `+ add-on ${addon}: apply ${count(applied.length, 'object')}`;
  });
  return [
    `Cluster ${name} is new: Kubernetes ${kubernetesVersion} at ${endpoint}`,
    ...indent(groups.map(({ group, role, create }) => `+ ${group}: create ${count(create, 'machine')} (${role})`)),
    ...indent(addons),
  ];
}

function describeGroup({ group, create, createCauses, replace, delete: deleted, inPlace }: GroupPlan): string[] {
  const entry = (heading: string, causes: GroupPlan['inPlace']) => [heading, ...indent(causes.map(describeField), 6)];
  return [
    ...(create > 0 ? entry(`+ ${group}: create ${count(create, 'machine')}`, createCauses) : []),
    ...replace.flatMap(({ machines, causes }) => entry(`! ${group}: replace ${machines.join(', ')}`, causes)),
    ...deleted.flatMap(({ machines, causes }) => entry(`- ${group}: delete ${machines.join(', ')}`, causes)),
    ...(inPlace.length > 0 ? entry(`~ ${group}: update Nodes in place`, inPlace) : []),
  ];
}

function describeFile({ action, path, groups, diff, note }: ChangedFile): string[] {
  return withDiff(`${SIGNS[action]} ${path} (${groups.join(', ')})`, note, diff);
}

function describeObject({ action, addon, kind, namespace, name, diff, note }: ChangedObject): string[] {
  const subject = `${kind} ${namespace === undefined ? '' : `${namespace}/`}${name}`;
  const why = action === 'restore' ? `drift: ${note ?? ''}` : note;
  return withDiff(`${SIGNS[action]} ${addon}: ${action} ${subject}`, why, diff);
}

function withDiff(heading: string, note: string | undefined, diff: string | undefined): string[] {
  return [oneLine(note === undefined ? heading : `${heading}: ${note}`), ...indent(diff?.split('\n') ?? [], 4)];
}
