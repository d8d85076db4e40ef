import { type Addon, canonicalJson } from '@slipway/cluster-model';
import type { ChangedObject, InventoryEntry } from '@slipway/contracts';
import {
  declaredKeepReason,
  groupKindOf,
  isKubernetesObject,
  isUnmanaged,
  type KubernetesObject,
  RECONCILE,
  writeYaml,
} from '@slipway/manifests';
import { diffTexts, type Contents } from '@slipway/presentation';
import { maskObject } from './mask-object';

export type AddonObjects = readonly Pick<Addon, 'name' | 'objects'>[];

export interface ObjectChanges {
  /** Of the objects that the new spec declares. */
  readonly declared: ChangedObject[];
  /** As far as their manifests tell. The cluster has the last word. */
  readonly leaving: ChangedObject[];
  readonly namesakes: InventoryEntry[];
}

interface Declared {
  readonly addon: string;
  readonly object: KubernetesObject;
}

export const LEFT_ALONE = `it is annotated with ${RECONCILE}`;

/** As addon-deployer's inventory tells objects apart. */
export const idOf = (entry: InventoryEntry) => `${groupKindOf(entry)}/${entry.namespace ?? 'default'}/${entry.name}`;

export function changedObjects(before: AddonObjects, after: AddonObjects): ObjectChanges {
  const [old, next] = [byId(before), byId(after)];
  const declared = [...next].flatMap(([id, now]) => compare(old.get(id), now) ?? []);
  const leaving = [...old]
    .filter(([id, { object }]) => !next.has(id) && !isUnmanaged(object))
    .map(([, { addon, object }]): ChangedObject => {
      const note = declaredKeepReason(object);
      return { addon, ...entryOf(object), action: note === undefined ? 'prune' : 'keep', note };
    });
  const anywhere = (entry: InventoryEntry) => idOf({ ...entry, namespace: '' });
  const names = new Set(leaving.map(anywhere));
  const namesakes = [...next.values()].map(({ object }) => entryOf(object)).filter((one) => names.has(anywhere(one)));
  return { declared, leaving, namesakes };
}

export function entryOf({ apiVersion, kind, metadata: { namespace, name } }: KubernetesObject): InventoryEntry {
  return { apiVersion, kind, ...(namespace && { namespace }), name };
}

function compare(was: Declared | undefined, { addon, object }: Declared): ChangedObject | undefined {
  const same = was && canonicalJson(was.object) === canonicalJson(object);
  if (same && was.addon === addon) return undefined;
  const subject = { addon, ...entryOf(object) };
  if (isUnmanaged(object)) return { ...subject, action: 'keep', note: LEFT_ALONE };
  if (!was) return { ...subject, action: 'create' };
  const contents = same ? { note: `moves from add-on ${was.addon}` } : diffObjects(was.object, object);
  return { ...subject, action: 'update', ...contents };
}

function diffObjects(before: KubernetesObject, after: KubernetesObject): Contents {
  return diffTexts(writeYaml(maskObject(before, after, 'old')), writeYaml(maskObject(after, before, 'new')));
}

function byId(addons: AddonObjects): Map<string, Declared> {
  return new Map(
    addons.flatMap(({ name, objects }) =>
      objects.filter(isKubernetesObject).map((object) => [idOf(entryOf(object)), { addon: name, object }] as const),
    ),
  );
}
