import type { V1ContainerStatus, V1LabelSelector, V1Pod } from '@kubernetes/client-node';
import { type KubeClient, type Live, refOf, type Wire } from '@slipway/kube';
import { groupKindOf } from '@slipway/manifests';
import { conditionOf, holds, withCause } from './verdict';

const RUNS_PODS = ['Deployment.apps', 'DaemonSet.apps', 'StatefulSet.apps', 'Job.batch'];
const PODS_NAMED = 3;
const LOG_LINES = 20;
const LOG_CHARACTERS = 1_000;
const READ_WITHIN_MS = 10_000;

/** Why the object's pods are not ready, for a few of them. */
export async function readPodReasons(kube: KubeClient, object: Live, signal: AbortSignal): Promise<string[]> {
  if (groupKindOf(object) === 'Pod') return reasonsWithLogs(kube, [object], signal);
  const selector = (object as { spec?: { selector?: V1LabelSelector } }).spec?.selector;
  if (!selector || !RUNS_PODS.includes(groupKindOf(object))) return [];
  const query = {
    apiVersion: 'v1',
    kind: 'Pod',
    namespace: object.metadata.namespace,
    labelSelector: asText(selector),
  };
  const pods = await kube.list<V1Pod>(query, { signal, timeoutMs: READ_WITHIN_MS });
  return pods.length === 0 ? ['it has no pods'] : reasonsWithLogs(kube, pods, signal);
}

async function reasonsWithLogs(kube: KubeClient, pods: readonly Live<V1Pod>[], signal: AbortSignal) {
  const named = troubled(pods);
  // A Job's pods tend to fail alike, and a message has room for one log.
  const failed = named.find((pod) => stuckContainer(pod)?.state?.terminated);
  const container = failed && stuckContainer(failed);
  if (!failed || !container?.state?.terminated) return podReasons(named);

  const { exitCode, reason, message = '' } = container.state.terminated;
  const options = { container: container.name, tailLines: LOG_LINES, signal, timeoutMs: READ_WITHIN_MS };
  const log = await kube
    .readLog(refOf(failed), options)
    .then((text) => text.trim() || message)
    .catch((error: unknown) => message || `(${(error as Error).message})`);
  const exit = withCause(`container ${container.name} exited with status ${exitCode}`, reason ? { reason } : undefined);
  // Each run of a Job has a new pod, whose name would make the same failure look like news.
  const pod = failed.metadata.labels?.['batch.kubernetes.io/job-name'] ? '' : `pod ${failed.metadata.name}: `;
  // On a line of its own, which spec-store keeps from viewers.
  return [`${pod}${exit}; its log ends:\n${endOf(log) || '(empty)'}`];
}

/** One line, with nothing that a terminal would obey. */
function endOf(log: string): string {
  const lines = log.split('\n').map((line) => line.replace(/\p{Cc}+/gu, ' ').trim());
  const text = lines.filter(Boolean).join(' | ');
  return text.length > LOG_CHARACTERS ? `...${text.slice(-LOG_CHARACTERS)}` : text;
}

export function podReasons(pods: readonly Live<V1Pod>[]): string[] {
  return troubled(pods).map((pod) => `pod ${pod.metadata.name}: ${reasonOf(pod)}`);
}

function troubled(pods: readonly Live<V1Pod>[]): Live<V1Pod>[] {
  return pods.filter((pod) => !holds(pod, 'Ready') && pod.status?.phase !== 'Succeeded').slice(0, PODS_NAMED);
}

function stuckContainer({ status }: Live<V1Pod>): Wire<V1ContainerStatus> | undefined {
  const { initContainerStatuses = [], containerStatuses = [] } = status ?? {};
  return [...initContainerStatuses, ...containerStatuses].find(
    ({ ready, state }) => !ready && state?.terminated?.exitCode !== 0,
  );
}

function reasonOf(pod: Live<V1Pod>): string {
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status === 'False') return withCause('not scheduled', scheduled);
  const stuck = stuckContainer(pod);
  const phase = pod.status?.phase ?? 'Pending';
  return stuck ? `container ${stuck.name} ${containerReason(stuck)}` : withCause(phase, pod.status);
}

function containerReason({ state, lastState }: Wire<V1ContainerStatus>): string {
  if (state?.terminated) return withCause(`exited with status ${state.terminated.exitCode}`, state.terminated);
  if (!state?.waiting) return 'is running but not ready';
  const before = lastState?.terminated;
  return withCause(before ? `is waiting after exit status ${before.exitCode}` : 'is waiting', state.waiting);
}

function asText({ matchLabels = {}, matchExpressions = [] }: V1LabelSelector): string {
  return [
    ...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`),
    ...matchExpressions.map(({ key, operator, values = [] }) => {
      if (operator === 'Exists') return key;
      return operator === 'DoesNotExist' ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join(',')})`;
    }),
  ].join(',');
}
