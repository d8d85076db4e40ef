import { LOCAL_API_URL } from '../api-urls';
import { ACCOUNT_DIRECTORY, CONTROL_PLANE_LABEL } from './well-known';

export interface Step {
  readonly name: string;
  readonly args: readonly string[];
}

/** The control-plane Nodes that may run a Job, and the keys of their taints. */
export interface JobPlacement {
  readonly nodes: readonly string[];
  readonly taints: readonly string[];
}

interface JobPod {
  readonly image: string;
  readonly account: string;
  readonly steps: readonly Step[];
  readonly sources: readonly object[];
  readonly placement: JobPlacement | undefined;
}

export const FILES_DIRECTORY = '/etc/slipway';

/** The add-on may be the CNI or the cloud provider that lifts these. An unreachable Node's taint is not among them. */
const TOLERATED = [
  CONTROL_PLANE_LABEL,
  'node.kubernetes.io/not-ready',
  'node.kubernetes.io/network-unavailable',
  'node.cloudprovider.kubernetes.io/uninitialized',
];

/** The node's own API server needs no kube-proxy. Without `namespace`, kubectl would take the pod's for the default. */
export const KUBECONFIG = {
  apiVersion: 'v1',
  kind: 'Config',
  clusters: [
    { name: 'local', cluster: { server: LOCAL_API_URL, 'certificate-authority': `${ACCOUNT_DIRECTORY}/ca.crt` } },
  ],
  users: [{ name: 'job', user: { tokenFile: `${ACCOUNT_DIRECTORY}/token` } }],
  contexts: [{ name: 'job', context: { cluster: 'local', user: 'job', namespace: 'default' } }],
  'current-context': 'job',
};

/** The kubectl image has no shell, so each step is a container. */
export function buildJobPod({ image, account, steps, sources, placement }: JobPod) {
  const containers = steps.map(({ name, args }) => ({
    name,
    image,
    imagePullPolicy: 'IfNotPresent',
    // A cache shared between steps would not know the CRDs that came after it.
    args: [...args, `--kubeconfig=${FILES_DIRECTORY}/kubeconfig`, `--cache-dir=/tmp/${name}`],
    // The log's end then reaches the pod's status, even if the API server cannot reach kubelet.
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: [
      { name: 'files', mountPath: FILES_DIRECTORY, readOnly: true },
      { name: 'tmp', mountPath: '/tmp' },
    ],
  }));
  return {
    serviceAccountName: account,
    restartPolicy: 'Never',
    terminationGracePeriodSeconds: 1,
    priorityClassName: 'system-cluster-critical',
    hostNetwork: true,
    enableServiceLinks: false,
    securityContext: { runAsNonRoot: true, runAsUser: 65534, runAsGroup: 65534 },
    nodeSelector: { [CONTROL_PLANE_LABEL]: '' },
    ...(placement && { affinity: onlyOn(placement.nodes) }),
    tolerations: [...new Set([...TOLERATED, ...(placement?.taints ?? [])])].map((key) => ({ key, operator: 'Exists' })),
    ...(containers.length > 1 && { initContainers: containers.slice(0, -1) }),
    containers: containers.slice(-1),
    volumes: [
      { name: 'files', projected: { sources } },
      { name: 'tmp', emptyDir: {} },
    ],
  };
}

/** A field selector takes one value, and any of the terms may match. */
function onlyOn(nodes: readonly string[]) {
  const nodeSelectorTerms = nodes.map((name) => ({
    matchFields: [{ key: 'metadata.name', operator: 'In', values: [name] }],
  }));
  return { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
}
