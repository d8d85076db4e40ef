export { inApplyOrder, isDefinition } from './apply-order';
export { imagesOf, mapImages } from './images/pod-images';
export {
  formatImage,
  ImageError,
  type ImageReference,
  namesRegistry,
  parseImage,
  qualifyImage,
} from './images/reference';
export {
  findCollisions,
  type ImageCollision,
  type ImageMirror,
  type ImagePair,
  listImages,
  remapImage,
} from './images/remap';
export {
  apiGroupOf,
  groupKindOf,
  isKubernetesObject,
  isRecord,
  type KubernetesObject,
  objectId,
  type ObjectMeta,
  type ObjectRef,
} from './object';
export { retypedValues } from './retyped-values';
export { MANIFEST_LIMITS, ManifestError, type PlacedObject, readManifest, scanManifest } from './yaml/read-manifest';
export { writeManifest, writeYaml } from './yaml/write-yaml';
export { declaredKeepReason, FIELD_MANAGER, isUnmanaged, markOwned, OWNER, PRUNE, RECONCILE } from './ownership';
