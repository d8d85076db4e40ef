import { type Addon, digestOf } from '@slipway/cluster-model';
import {
  FIELD_MANAGER,
  inApplyOrder,
  isDefinition,
  isKubernetesObject,
  isUnmanaged,
  type KubernetesObject,
  markOwned,
  OWNER,
  writeYaml,
} from '@slipway/manifests';
import { clusterRoleBinding, SYSTEM_NAMESPACE } from './built-in';
import { type ManifestFile, splitManifest } from './job-delivery-files';
import { buildJobPod, FILES_DIRECTORY, type JobPlacement, KUBECONFIG, type Step } from './job-delivery-pod';

export type { JobPlacement } from './job-delivery-pod';

/** On all that carries an add-on into the cluster, and never on the add-on's own objects. */
export const JOB_LABELS = { addon: 'slipway.io/job-of', action: 'slipway.io/job-action' } as const;

interface JobSource {
  readonly addon: string;
  readonly action: 'deploy' | 'delete';
  readonly image: string;
  readonly digest: string;
  readonly files: readonly ManifestFile[];
  readonly steps: readonly Step[];
  readonly placement: JobPlacement | undefined;
  readonly deadlineSeconds?: number;
}

/** A decision to delete must not be carried out long after it was made. */
const DELETE_WITHIN_SECONDS = 120;

/** Another content, or another image, gives another name. */
export function deployJobName(addon: Addon): string {
  return jobName(addon.name, 'deploy', contentOf(addon).digest);
}

/**
 * The account, its binding, the manifest's ConfigMaps and last the deploy Job; nothing for a direct add-on. The
 * ConfigMaps are immutable and named by the Job's digest, so a Job reads one version whole, and a finished Job cannot
 * pass for a later version's. Throws a `SpecFault` if an object fits no ConfigMap.
 */
export function buildJobObjects(addon: Addon, placement?: JobPlacement): KubernetesObject[] {
  const { objects, digest } = contentOf(addon);
  if (!addon.job || objects.length === 0) return [];
  const definitions = objects.filter(isDefinition);
  const rest = objects.filter((object) => !isDefinition(object));
  const crds = definitions.filter(({ kind }) => kind !== 'Namespace').map(({ metadata }) => `crd/${metadata.name}`);
  const timeout = `--timeout=${Math.ceil(addon.timeoutMs / 1000)}s`;
  const first = splitManifest(addon.name, 'definitions', definitions);
  const second = splitManifest(addon.name, 'objects', rest);
  const steps = [
    ...(definitions.length > 0 ? [applyStep('apply-definitions', first)] : []),
    ...(crds.length > 0
      ? [{ name: 'established', args: ['wait', '--for=condition=Established', timeout, ...crds] }]
      : []),
    ...(rest.length > 0 ? [applyStep('apply-objects', second)] : []),
  ];
  const files = [...first, ...second];
  return buildJob({ addon: addon.name, action: 'deploy', image: addon.job.image, digest, files, steps, placement });
}

/** The same for a Job that deletes these objects, in the order given. Only what names them is needed. */
export function buildDeleteJobObjects(
  addon: string,
  image: string,
  objects: readonly KubernetesObject[],
  placement?: JobPlacement,
): KubernetesObject[] {
  const files = splitManifest(addon, 'objects', objects);
  const args = ['delete', '--ignore-not-found', '--wait=false', ...fileFlags(files)];
  return buildJob({
    addon,
    action: 'delete',
    image,
    digest: digestOf({ image, objects }),
    files,
    steps: [{ name: 'delete', args }],
    placement,
    deadlineSeconds: DELETE_WITHIN_SECONDS,
  });
}

function contentOf({ name, job, objects: given }: Addon) {
  const managed = inApplyOrder(given.filter(isKubernetesObject).filter((object) => !isUnmanaged(object)));
  const objects = managed.map((object) => markOwned(object, object.metadata.annotations?.[OWNER] ?? name));
  return { objects, digest: digestOf({ image: job?.image, objects }) };
}

/** It becomes a label's value, of at most 63 characters. An add-on's name has at most 40. */
function jobName(addon: string, action: JobSource['action'], digest: string): string {
  return `${addon}-${action}-job-${digest.slice('sha256:'.length).slice(0, 10)}`;
}

/** With the field manager of direct delivery, so that an add-on can change from one to the other. */
function applyStep(name: string, files: readonly ManifestFile[]): Step {
  const flags = ['--server-side', '--force-conflicts', `--field-manager=${FIELD_MANAGER}`];
  return { name, args: ['apply', ...flags, ...fileFlags(files)] };
}

/** A directory in a projected volume is a symbolic link, which kubectl would take for a file. */
function fileFlags(files: readonly ManifestFile[]): string[] {
  return files.map(({ path }) => `--filename=${FILES_DIRECTORY}/${path}`);
}

function buildJob(source: JobSource): KubernetesObject[] {
  const { addon, action, image, digest, steps, placement, deadlineSeconds } = source;
  const name = jobName(addon, action, digest);
  const account = `slipway-job-${addon}`;
  const ofAddon = { [JOB_LABELS.addon]: addon };
  const labels = { ...ofAddon, [JOB_LABELS.action]: action };
  const metadata = { name, namespace: SYSTEM_NAMESPACE, labels, annotations: { 'slipway.io/digest': digest } };

  const files = [...source.files, { path: 'kubeconfig', text: writeYaml(KUBECONFIG), secret: false }];
  const parts = files.map(({ path, text, secret }, index) => {
    const key = path.replace('/', '-');
    const holder = { apiVersion: 'v1', metadata: { ...metadata, name: `${name}-${index}` }, immutable: true };
    const projection = { name: holder.metadata.name, items: [{ key, path }] };
    return secret
      ? { holder: { ...holder, kind: 'Secret', stringData: { [key]: text } }, source: { secret: projection } }
      : { holder: { ...holder, kind: 'ConfigMap', data: { [key]: text } }, source: { configMap: projection } };
  });
  const pod = buildJobPod({ image, account, steps, sources: parts.map((part) => part.source), placement });
  const binding = clusterRoleBinding(`slipway:job:${addon}`, 'cluster-admin', { account });
  return [
    {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: account, namespace: SYSTEM_NAMESPACE, labels: ofAddon },
    },
    { ...binding, metadata: { ...binding.metadata, labels: ofAddon } },
    ...parts.map((part) => part.holder),
    {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata,
      // addon-deployer retries, so that it can report the first failure at once.
      spec: {
        backoffLimit: 0,
        ...(deadlineSeconds && { activeDeadlineSeconds: deadlineSeconds }),
        template: { metadata: { labels }, spec: pod },
      },
    },
  ];
}
