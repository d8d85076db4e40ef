import { isSysctl, parseSysctl } from '@slipway/cluster-model';
import { type Draft, list, value } from '../output/draft';
import { withoutLogins } from '../secrets/logins';
import type { Field } from '../source/field';
import { clusterField, groupField } from './context';
import { copyMap, copyText } from './copy';
import { fileName } from './names';
import { rolesOf } from './roles';

function pathOfAsset(asset: Field): string {
  const path = asset.at('path')?.text ?? `/srv/kubernetes/assets/${asset.at('name')?.text ?? ''}`;
  return withoutLogins(path).replace(/\/(?:\.?\/)+/g, '/');
}

export function convertFileAssets(document: Field): Draft {
  const assets = document.itemsAt('spec', 'fileAssets').map((asset) => {
    const roles = rolesOf(asset);
    if (roles === false) return undefined;
    for (const role of asset.itemsAt('roles').filter(({ text }) => text === 'Master')) {
      role.change('Recent kops wrote such a file to no machine; the control plane now gets it.');
    }
    const [name, path] = [fileName(asset.at('name')), asset.at('path')];
    const renamed = name?.kind === 'value' && name.value !== asset.at('name')?.text;
    return copyMap(asset, clusterField('fileAssets'), {
      name,
      path: path !== undefined || renamed ? value(pathOfAsset(asset), path) : undefined,
      roles,
      content: copyText(asset.children.get('content')),
    });
  });
  return list(assets);
}

export function convertUserData(group: Field): Draft {
  const parts = group.itemsAt('spec', 'additionalUserData');
  return list(
    parts.map((part) => copyMap(part, groupField('additionalUserData'), { name: fileName(part.at('name')) })),
  );
}

/** kops writes a group's lines and then the Cluster's into one file, in which the last value stands. */
export function convertSysctls(document: Field, cluster?: Field): Draft {
  const linesOf = (owner: Field | undefined) =>
    (owner?.itemsAt('spec', 'sysctlParameters') ?? []).flatMap((field) =>
      (field.text ?? '').split('\n').flatMap((line) => {
        return line.trim() === '' ? [] : { field, line, key: isSysctl(line) ? parseSysctl(line).key : line };
      }),
    );
  const own = linesOf(document);
  const last = new Map([...own, ...linesOf(cluster)].map((setting) => [setting.key, setting]));
  const settings = own.map((setting) => {
    const winner = last.get(setting.key);
    if (winner === setting) return value(setting.line, setting.field);
    const later = winner?.field.document === document.document;
    setting.field.drop(
      later
        ? 'A later line sets the same key.'
        : "In kops the Cluster's value for this key wins; here the group's would.",
    );
    return undefined;
  });
  return list(settings);
}
