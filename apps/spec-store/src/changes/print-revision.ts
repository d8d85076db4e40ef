import type { AddonSettings, ClusterDocument, FileAsset, UserDataPart } from '@slipway/cluster-model';
import { readManifest, writeManifest } from '@slipway/manifests';
import { maskObject } from './mask-object';
import { maskSettings } from './mask-settings';
import { holdsSecretManifest, WITHHELD } from './withheld';

/** A stored spec as YAML that reads back as a valid one. */
export function printRevision({ document, reveal }: { document: ClusterDocument; reveal: boolean }): string {
  const { cluster, groups } = reveal ? document : withholdAll(document);
  return writeManifest([cluster, ...groups]);
}

function withholdAll(document: ClusterDocument): ClusterDocument {
  const masked = structuredClone(maskSettings(document, document, 'new'));
  const originals = [document.cluster, ...document.groups];
  for (const [index, { spec }] of [masked.cluster, ...masked.groups].entries()) {
    for (const [position, hook] of (spec.hooks ?? []).entries()) {
      if (originals[index]?.spec.hooks?.[position]?.name === undefined) delete hook.name;
    }
    if (spec.fileAssets) spec.fileAssets = spec.fileAssets.map(withholdAsset);
    if ('addons' in spec) spec.addons = spec.addons?.map(withholdAddon);
    if ('additionalUserData' in spec) spec.additionalUserData = spec.additionalUserData?.map(withholdUserData);
  }
  return masked;
}

export const textOfAsset = ({ content, isBase64 }: FileAsset) =>
  isBase64 === true ? Buffer.from(content, 'base64').toString() : content;

export const isPublicAsset = (asset: FileAsset) =>
  /[4-7]$/.test(asset.mode ?? '') && !holdsSecretManifest(textOfAsset(asset));

function withholdAsset(asset: FileAsset): FileAsset {
  const { isBase64, ...rest } = asset;
  return isPublicAsset(asset) ? asset : { ...rest, content: WITHHELD };
}

/** On a machine, only root can read user data. */
function withholdUserData(part: UserDataPart): UserDataPart {
  return { name: part.name, type: 'text/x-shellscript', content: `#!/bin/sh\n# ${WITHHELD} (${part.type})\n` };
}

/** The text is written anew, since a comment may hold a Secret that was once in use. */
function withholdAddon(addon: AddonSettings): AddonSettings {
  const content = writeManifest(readManifest(addon.content ?? '').map((object) => maskObject(object, object, 'new')));
  return content.includes(WITHHELD) || holdsSecretManifest(addon.content ?? '') ? { ...addon, content } : addon;
}
