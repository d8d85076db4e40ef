import type { FieldChange } from '@slipway/changes';
import { canonicalJson, type ClusterDocument } from '@slipway/cluster-model';
import type { ChangedField } from '@slipway/contracts';
import { isRecord } from '@slipway/manifests';

const LONGEST_VALUE = 200;

/** Fields that hold whole files or variables. */
const PRIVATE =
  /\.(?:content|manifest|configOverride)$|\.(?:environment|configAdditions)\b|^spec\.additionalUserData$|^spec\.(?:hooks|fileAssets)\["[^]*"\]$/;

/** Every field in which two specs differ. A group that comes or goes is one change. */
export function changedFields(before: ClusterDocument, after: ClusterDocument): ChangedField[] {
  const specsOf = ({ groups }: ClusterDocument) => new Map(groups.map(({ metadata, spec }) => [metadata.name, spec]));
  const [old, next] = [specsOf(before), specsOf(after)];
  const ofGroups = [...new Set([...old.keys(), ...next.keys()])].sort().flatMap((group) => {
    const [was, is] = [old.get(group), next.get(group)];
    const changes =
      was && is ? compare('spec', was, is) : [{ path: 'metadata.name', before: was && group, after: is && group }];
    return changes.map((change) => ({ group, ...showField(change) }));
  });
  return [...compare('spec', before.cluster.spec, after.cluster.spec).map(showField), ...ofGroups];
}

export function showField({ path, before, after }: FieldChange): ChangedField {
  const action = before === undefined ? 'add' : after === undefined ? 'remove' : 'change';
  const isLong = (value: unknown) => value !== undefined && canonicalJson(value).length > LONGEST_VALUE;
  const withheld = PRIVATE.test(path) || isLong(before) || isLong(after);
  return withheld ? { path, action, withheld } : { path, action, before, after };
}

/** It goes down to plain values, so that no map is shown whole with something private inside. */
function compare(path: string, before: unknown, after: unknown): FieldChange[] {
  if (canonicalJson(before ?? null) === canonicalJson(after ?? null)) return [];
  const [old, next] = [membersOf(before), membersOf(after)];
  if (!old && !next) return [{ path, before, after }];
  const steps = new Set([...(old?.keys() ?? []), ...(next?.keys() ?? [])]);
  const changes = [...steps].flatMap((step) => compare(path + step, old?.get(step), next?.get(step)));
  if (changes.length > 0) return changes;
  // Only the order differs, or the items have nothing but names.
  const outline = (value: unknown, members: typeof old) =>
    Array.isArray(value) ? [...(members?.keys() ?? [])].map((step) => step.slice(1, -1)) : value && {};
  return [{ path, before: outline(before, old), after: outline(after, next) }];
}

/** By what each adds to the path. */
function membersOf(value: unknown): Map<string, unknown> | undefined {
  if (isRecord(value)) {
    const stepOf = (key: string) => (/^[\w-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`);
    return new Map(Object.entries(value).map(([key, item]) => [stepOf(key), item]));
  }
  if (!Array.isArray(value) || value.length === 0 || !value.every(isRecord)) return undefined;
  const members = new Map<string, unknown>();
  for (const [index, item] of value.entries()) {
    const isNamed = typeof item.name === 'string' && !members.has(`[${item.name}]`);
    members.set(`[${isNamed ? String(item.name) : `#${index}`}]`, item);
  }
  return members;
}
