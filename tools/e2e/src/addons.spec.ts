import { afterAll, expect, it } from '@jest/globals';
import { stringify } from 'yaml';
import { eventually, LabCluster, slipway, slipwayJson } from './lab.fixture';

const DELIVERIES = ['direct', 'job'];
const LARGE = ['l1', 'l2', 'l3', 'l4', 'l5', 'l6'];

const lab = LabCluster.derive('addons', 130, ({ groups }) => (groups[1].spec.minSize = 0));
afterAll(() => lab.deleteIfThere());

const object = (apiVersion, kind, name, namespace, rest = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  ...rest,
});
const content = (objects) => objects.map((one) => stringify(one, { compat: 'yaml-1.1' })).join('---\n');
const setAddons = (addons) => lab.edit(({ cluster }) => (cluster.spec.addons = addons));
const states = () => slipwayJson('get', 'addons', lab.name);
const names = async (...args) => (await lab.get(...args)).items.map(({ metadata }) => metadata.name);
const pod = (script) => ({
  terminationGracePeriodSeconds: 0,
  tolerations: [{ operator: 'Exists' }],
  containers: [{ name: 'main', image: 'busybox:1.36', command: ['sh', '-c', script] }],
});

/** Each object comes before what it needs. The add-on, its namespace and its API group are named after the delivery. */
function shop(delivery, colour, large) {
  const group = `${delivery}.example.test`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const labels = { app: 'web' };
  const objects = [
    object(`${group}/v1`, 'Widget', 'first', delivery, { spec: { colour } }),
    object('apps/v1', 'Deployment', 'web', delivery, {
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod('sleep 86400') } },
    }),
    ...large.map((name) => object('v1', 'ConfigMap', name, delivery, { data: { x: 'x'.repeat(400_000) } })),
    object('v1', 'ConfigMap', `unplaced-${delivery}`, undefined),
    object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `widgets.${group}`, undefined, {
      spec: { group, scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' }, versions },
    }),
    object('v1', 'Namespace', delivery, undefined),
  ];
  return { name: delivery, delivery, critical: true, content: content(objects) };
}
const shops = (colour, large) => DELIVERIES.map((delivery) => shop(delivery, colour, large));
const widgetOf = (delivery) => lab.get(`widgets.${delivery}.example.test`, 'first', '-n', delivery);
const largeOf = async (delivery) =>
  (await lab.kubectl(['get', 'configmaps', '-n', delivery, '-o', 'name'])).match(/\bl\d\b/g) ?? [];

it('adds an add-on of several megabytes by each delivery', async () => {
  await setAddons(shops('red', LARGE)).apply();
  for (const delivery of DELIVERIES) {
    expect((await widgetOf(delivery)).spec).toEqual({ colour: 'red' });
    expect((await lab.get('deployment', 'web', '-n', delivery)).status.availableReplicas).toBe(1);
    expect(await largeOf(delivery)).toEqual(LARGE);
    expect(await names('configmaps', '-n', 'default')).toContain(`unplaced-${delivery}`);
  }
  expect(await names('jobs', '-n', 'kube-system')).toEqual([expect.stringMatching(/^job-deploy-job-/)]);
});

it('changes them, and deletes what has left', async () => {
  await setAddons(shops('blue', [])).apply();
  for (const delivery of DELIVERIES) {
    expect((await widgetOf(delivery)).spec).toEqual({ colour: 'blue' });
    expect(await largeOf(delivery)).toEqual([]);
  }
});

it('repairs a deletion by hand on an unchanged apply', async () => {
  for (const delivery of DELIVERIES) await lab.kubectl(['delete', 'deployment', 'web', '-n', delivery]);
  await lab.apply();
  for (const delivery of DELIVERIES) {
    expect((await lab.get('deployment', 'web', '-n', delivery)).status.availableReplicas).toBe(1);
  }
});

it('shows the logs of failing Jobs, and stays Ready unless one is critical', async () => {
  const spec = {
    backoffLimit: 0,
    template: { spec: { ...pod('echo no such table; exit 3'), restartPolicy: 'Never' } },
  };
  const failing = (critical) => [
    ...shops('blue', []),
    { name: 'migrate', critical, content: content([object('batch/v1', 'Job', 'migrate', 'default', { spec })]) },
    { name: 'stray', delivery: 'job', content: content([object('v1', 'ConfigMap', 'stray', 'nowhere')]) },
  ];
  const isReady = async () => (await slipwayJson('get', 'clusters')).find(({ name }) => name === lab.name).ready;

  await setAddons(failing(false)).apply();
  await eventually(async () => {
    const troubles = Object.fromEntries((await states()).map(({ name, trouble }) => [name, trouble?.message]));
    expect(troubles.migrate).toMatch(/status 3.*\nno such table/);
    expect(troubles.stray).toMatch(/namespaces "nowhere" not found/);
  });
  expect(await isReady()).toBe(true);

  await slipway('apply', '-f', setAddons(failing(true)).file, '--yes');
  await eventually(async () =>
    expect(await states()).toContainEqual(
      expect.objectContaining({ name: 'migrate', critical: true, state: 'Failed' }),
    ),
  );
  await expect(slipway('wait', lab.name, '--timeout', '10s')).rejects.toThrow(/no such table/);
  expect(await isReady()).toBe(false);
});

it('removes them with their Jobs, and keeps their namespaces and CRDs', async () => {
  await setAddons([]).apply();
  await eventually(async () => {
    expect((await states()).filter(({ state }) => state !== 'Ready')).toEqual([]);
  });
  for (const delivery of DELIVERIES) {
    expect(await names(`deployments,widgets.${delivery}.example.test`, '-n', delivery)).toEqual([]);
    expect((await lab.get('namespace', delivery)).status.phase).toBe('Active');
  }
  const carriers = 'jobs,pods,configmaps,serviceaccounts,clusterrolebindings';
  expect(await names(carriers, '-n', 'kube-system', '-l', 'slipway.io/job-of')).toEqual([]);
});
