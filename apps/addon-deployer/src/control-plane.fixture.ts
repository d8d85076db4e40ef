import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { kubernetesBinaries, tryRun, until } from '@slipway/testbed';
import { object } from './objects.fixture';

const namespace = 'kube-system';

/** Plays the Job controller and kubelet of a Node named `second`. A Job's containers are the real kubectl. */
export async function startControlPlane(world) {
  const { api } = world;
  const kubectl = join(await kubernetesBinaries(), 'kubectl');
  const root = await mkdtemp(join(tmpdir(), 'slipway-jobs-'));
  const logs = new Map();
  const taken = new Set();
  const kubelet = createServer({ cert: api.clientCertificate, key: api.clientKey }, (request, response) =>
    response.end(logs.get(request.url.split('?')[0].split('/').slice(3).join('/'))),
  );
  await once(kubelet.listen(0, '127.0.0.1'), 'listening');

  async function addNode(name, status) {
    const labels = { 'node-role.kubernetes.io/control-plane': '' };
    await world.setStatus(await world.apply(object('v1', 'Node', name, {}, { labels })), status);
  }
  await addNode('second', {
    addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
    daemonEndpoints: { kubeletEndpoint: { Port: (kubelet.address() as AddressInfo).port } },
  });

  const jobs = (addon) =>
    world.list({ apiVersion: 'batch/v1', kind: 'Job', namespace, labelSelector: `slipway.io/job-of=${addon}` });

  /** Waits for a Job of that add-on which no earlier call has returned. */
  async function next(addon) {
    const job = await until(async () => (await jobs(addon)).find(({ metadata }) => !taken.has(metadata.uid)));
    taken.add(job.metadata.uid);
    return job;
  }

  async function startPod(job) {
    const { metadata, spec } = job.spec.template;
    const name = `pod-${job.metadata.uid}`;
    // With no kubelet to confirm it, a pod goes only if it has no grace period.
    const bound = { ...spec, nodeName: 'second', terminationGracePeriodSeconds: 0 };
    const namespace = job.metadata.namespace;
    return world.apply(object('v1', 'Pod', name, { spec: bound }, { namespace, labels: metadata.labels }));
  }

  function failPod(pod, name, log) {
    logs.set(`${pod.metadata.name}/${name}`, log);
    const list = pod.spec.containers.some((one) => one.name === name) ? 'containerStatuses' : 'initContainerStatuses';
    const state = { terminated: { exitCode: 1, reason: 'Error' } };
    return world.setStatus(pod, { phase: 'Failed', [list]: [{ name, ready: false, state }] });
  }

  async function mount(pod) {
    const directory = await mkdtemp(join(root, 'pod-'));
    for (const { configMap, secret } of pod.spec.volumes[0].projected.sources) {
      const { name, items } = configMap ?? secret;
      const { data } = await world.get(object('v1', secret ? 'Secret' : 'ConfigMap', name, {}, { namespace }));
      for (const { key, path } of items) {
        const file = join(directory, '..data', path);
        await mkdir(dirname(file), { recursive: true });
        const text = secret ? Buffer.from(data[key], 'base64').toString() : data[key];
        await writeFile(file, path === 'kubeconfig' ? asOnThisHost(text, directory) : text);
      }
    }
    // As kubelet lays out a projected volume.
    for (const name of await readdir(join(directory, '..data'))) await symlink(`..data/${name}`, join(directory, name));
    const credentials = { 'ca.crt': api.ca, 'client.crt': api.clientCertificate, 'client.key': api.clientKey };
    for (const [name, pem] of Object.entries<string>(credentials)) await writeFile(join(directory, name), pem);
    return directory;
  }

  function asOnThisHost(kubeconfig, directory) {
    if (!kubeconfig.includes('https://127.0.0.1:6443')) throw new Error("a Job must use its node's own API server");
    return kubeconfig
      .replace('https://127.0.0.1:6443', api.url)
      .replace(/( *)tokenFile: .*/, '$1client-certificate: client.crt\n$1client-key: client.key')
      .replace('/var/run/secrets/kubernetes.io/serviceaccount', directory);
  }

  async function run(job) {
    const pod = await startPod(job);
    const directory = await mount(pod);
    for (const { name, args } of [...(pod.spec.initContainers ?? []), ...pod.spec.containers]) {
      const local = args.map((arg) => arg.replace(/=\/(etc\/slipway|tmp)/, `=${directory}`));
      const { status, stdout, stderr } = await tryRun(kubectl, local);
      if (status !== 0) return failPod(pod, name, stdout + stderr).then(() => job);
    }
    const now = new Date().toISOString();
    const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True' }));
    await world.setStatus(pod, { phase: 'Succeeded' });
    await world.setStatus(job, { startTime: now, completionTime: now, succeeded: 1, conditions });
    return job;
  }

  return {
    ...{ addNode, jobs, next, startPod, failPod, run },
    runNext: async (addon) => run(await next(addon)),
    async stop() {
      kubelet.close().closeAllConnections();
      await rm(root, { recursive: true, force: true });
    },
  };
}
