import { isUtf8 } from 'node:buffer';
import { buildBundle } from '@slipway/bundles';
import { type Bundle, type BundleFile, type ClusterDocument, digestOf, fileAssetsOf } from '@slipway/cluster-model';
import type { ChangedFile } from '@slipway/contracts';
import { diffTexts, type Contents } from '@slipway/presentation';
import { maskSettings } from './mask-settings';
import { holdsSecretManifest } from './withheld';

export interface RenderedSpec {
  readonly document: ClusterDocument;
  readonly bundles: Readonly<Record<string, Bundle>>;
}

interface Version {
  readonly file: BundleFile;
  /** Missing when none of it may be shown. */
  readonly shown: Buffer | undefined;
}

const OTHERS_MAY_READ = 0o004;

/** Both sides are rendered by this release, so that only the edit shows. Groups with the same change share an entry. */
export function changedFiles(before: RenderedSpec, after: RenderedSpec): ChangedFile[] {
  const maskedBefore = maskSettings(before.document, after.document, 'old');
  const maskedAfter = maskSettings(after.document, before.document, 'new');
  const changes = new Map<string, ChangedFile>();
  for (const [group, bundle] of Object.entries(after.bundles)) {
    const was = Object.hasOwn(before.bundles, group) ? before.bundles[group] : undefined;
    if (!was || digestOf(was.files) === digestOf(bundle.files)) continue;
    const [old, next] = [versionsOf(was, maskedBefore, group), versionsOf(bundle, maskedAfter, group)];
    for (const path of new Set([...old.keys(), ...next.keys()])) {
      const change = compare(path, old.get(path), next.get(path));
      if (!change) continue;
      const key = digestOf(change);
      changes.set(key, { ...change, groups: [...(changes.get(key)?.groups ?? []), group] });
    }
  }
  return [...changes.values()].sort((a, b) => a.path.localeCompare(b.path));
}

function versionsOf({ files }: Bundle, masked: ClusterDocument, group: string): Map<string, Version> {
  const safe = new Map(buildBundle(masked, group).files.map((file) => [file.path, bytesOf(file)]));
  for (const asset of fileAssetsOf(masked, group)) {
    if ((asset.mode & OTHERS_MAY_READ) === 0 || holdsSecretManifest(bytesOf(asset).toString())) safe.delete(asset.path);
  }
  return new Map(files.map((file) => [file.path, { file, shown: safe.get(file.path) }]));
}

function compare(path: string, old?: Version, next?: Version): Omit<ChangedFile, 'groups'> | undefined {
  const sameBytes = old && next && bytesOf(old.file).equals(bytesOf(next.file));
  const [from, to] = [old, next].map((version) => version?.file.mode.toString(8).padStart(4, '0'));
  if (sameBytes && from === to) return undefined;
  const { diff, note }: Contents = sameBytes ? {} : contentsOf(old, next);
  const mode = to === undefined || from === to ? undefined : `mode ${from === undefined ? '' : `${from} to `}${to}`;
  const notes = [mode, note].filter((part) => part !== undefined).join('; ');
  return { path, action: !old ? 'add' : next ? 'change' : 'remove', diff, note: notes === '' ? undefined : notes };
}

function contentsOf(old?: Version, next?: Version): Contents {
  const [before, after] = [old, next].map((version) => (version ? version.shown : Buffer.alloc(0)));
  if (!before || !after || (old && next && before.equals(after))) return { note: 'contents withheld' };
  if ([before, after].some((bytes) => bytes.includes(0) || !isUtf8(bytes))) {
    return { note: `binary: ${before.length} to ${after.length} bytes` };
  }
  return diffTexts(before.toString(), after.toString());
}

const bytesOf = ({ content, encoding }: BundleFile) => Buffer.from(content, encoding ?? 'utf8');
