import { canonicalJson } from '@slipway/cluster-model';
import { isRecord } from '@slipway/manifests';
import { holdsSecretManifest, type Side, standIn } from './withheld';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** All else is hidden, so that a misspelt `stringData` is too. */
const OPEN_IN_A_SECRET = ['apiVersion', 'kind', 'type', 'immutable', 'metadata'];

type Mask = (value: unknown, other: unknown, side: Side) => unknown;

/** An object without the values of any Secret in it, at any depth. `other` is the version that it is compared with. */
export const maskObject: Mask = (value, other, side) => {
  if (typeof value === 'string') return holdsSecretManifest(value) ? hide(value, other, side) : value;
  if (Array.isArray(value)) {
    return value.map((item, index) => maskObject(item, Array.isArray(other) ? other[index] : undefined, side));
  }
  if (!isRecord(value)) return value;
  // A reference to a Secret has its kind too, and a name beside it.
  const isSecret = value.kind === 'Secret' && ['metadata', 'data', 'stringData'].some((key) => key in value);
  if (isSecret) return maskSecret(value, other, side);
  return maskFields(value, other, side, (key) => {
    if (key === 'items' && value.kind === 'SecretList') return maskSecrets;
    return key === LAST_APPLIED ? hide : maskObject;
  });
};

const hide: Mask = (value, other, side) =>
  standIn(other !== undefined && canonicalJson(value) === canonicalJson(other), side);

const hideValues: Mask = (value, other, side) => maskFields(value, other, side, () => hide);

/** Tools copy a Secret, or a hash of it, into its annotations. */
const maskAnnotations: Mask = (value, other, side) =>
  maskFields(value, other, side, (key) => (key.startsWith('slipway.io/') ? maskObject : hide));

const maskMetadata: Mask = (value, other, side) =>
  maskFields(value, other, side, (key) => (key === 'annotations' ? maskAnnotations : maskObject));

const maskSecret: Mask = (value, other, side) =>
  maskFields(value, other, side, (key) => {
    if (key === 'metadata') return maskMetadata;
    return OPEN_IN_A_SECRET.includes(key) ? maskObject : hideValues;
  });

const maskSecrets: Mask = (value, other, side) =>
  Array.isArray(value)
    ? value.map((item, index) => maskSecret(item, Array.isArray(other) ? other[index] : undefined, side))
    : hide(value, other, side);

function maskFields(value: unknown, other: unknown, side: Side, maskOf: (key: string) => Mask): unknown {
  if (!isRecord(value)) return hide(value, other, side);
  const counterpart = (key: string) => (isRecord(other) && Object.hasOwn(other, key) ? other[key] : undefined);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, maskOf(key)(item, counterpart(key), side)]));
}
