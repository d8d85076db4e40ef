import type { ClusterDocument } from '@slipway/cluster-model';
import { isRecord, readManifest } from '@slipway/manifests';
import { listPrivateSettings } from '../changes/mask-settings';
import { isPublicAsset, textOfAsset } from '../changes/print-revision';
import { holdsSecretManifest } from '../changes/withheld';

/** A spec does not say which of these are secret, and shorter ones are mostly `true` or a port. */
const SHORTEST = 6;
/** Each line is looked for in every log. */
const CHARACTERS_OF_A_FILE = 8_192;

/** What history withholds from a spec, as text that could turn up in a log. */
export function privateValuesOf({ cluster, groups }: ClusterDocument): string[] {
  const files = [
    ...[cluster, ...groups]
      .flatMap(({ spec }) => spec.fileAssets?.filter((asset) => !isPublicAsset(asset)) ?? [])
      .map(textOfAsset),
    ...groups.flatMap(({ spec }) => spec.additionalUserData?.map(({ content }) => content) ?? []),
  ];
  const manifests = (cluster.spec.addons ?? []).map(({ content = '' }) => content).filter(holdsSecretManifest);
  return [
    ...listPrivateSettings({ cluster, groups }).flatMap(withAssignedValues),
    ...files.map((text) => text.slice(0, CHARACTERS_OF_A_FILE)),
    ...manifests.flatMap((text) => readManifest(text).flatMap(secretValuesIn)),
  ].filter(({ length }) => length >= SHORTEST);
}

/** A unit's `Environment=` may set several variables, and TOML quotes its strings. */
function withAssignedValues(text: string): string[] {
  const words = Array.from(
    text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g),
    ([word, double, single]) => double ?? single ?? word,
  );
  const isList = /^\s*["']|^\s*[\w-]+[=:]/.test(text);
  return [text, ...(isList ? words.map((word) => word.replace(/^[\w-]+[=:]/, '')) : [])];
}

function secretValuesIn(object: unknown): string[] {
  if (!isRecord(object) || object.kind !== 'Secret') return [];
  const valuesOf = (map: unknown) => Object.values(isRecord(map) ? map : {}).map(String);
  return [
    ...valuesOf(object.stringData),
    ...valuesOf(object.data).map((data) => Buffer.from(data, 'base64').toString()),
  ];
}
