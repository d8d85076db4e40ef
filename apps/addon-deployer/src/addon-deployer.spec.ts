import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { freePorts, until } from '@slipway/testbed';
import { startWorld } from './deployer.fixture';
import { addon, configMap, definition, job, object, podSpec, withOctalMode, workload } from './objects.fixture';

let world;
const AVAILABLE = { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
const exists = async (...objects) => Promise.all(objects.map(async (one) => (await world.get(one)) !== undefined));
const listed = (state) => state.inventory.map(({ name }) => name);

beforeAll(async () => {
  world = await startWorld();
  // Two, so that an event often reaches the one that does not hold the cluster.
  await world.startReplica();
  await world.startReplica();
}, 600_000);
afterEach(() => world.retireClusters());
afterAll(async () => {
  await world?.stopReplicas();
  await world?.stop();
});

describe('applying', () => {
  it('takes a custom resource written before its large CRD and its namespace, in a set of over 1 MiB', async () => {
    const widget = object('example.test/v1', 'Widget', 'w', { spec: { default: 416, from: 'x' } }, { namespace: 'w' });
    const large = ['l1', 'l2', 'l3'].map((name) => configMap(name, { x: 'x'.repeat(400_000) }));
    const objects = [widget, definition('Widget', 'd'.repeat(300_000)), object('v1', 'Namespace', 'w'), ...large];
    await (await world.createCluster()).deploy([addon('widgets', objects)]);
    expect((await world.get(widget)).spec).toEqual(widget.spec);
    expect((await world.get(large[2])).data.x).toHaveLength(400_000);
  });

  it('holds a dependant until the DaemonSet runs on every Node, while others go ahead', async () => {
    const cluster = await world.createCluster();
    const [proxy, dns] = [workload('DaemonSet', 'proxy'), configMap('dns')];
    const addons = [
      addon('dns', [dns], { dependsOn: ['proxy'] }),
      addon('proxy', [proxy]),
      addon('free', [configMap('free')]),
    ];
    const pods = (count) => ({
      observedGeneration: 1,
      ...{ desiredNumberScheduled: count, updatedNumberScheduled: count, numberAvailable: count },
    });
    await cluster.admit(addons);
    await world.setStatus(proxy, pods(0));
    await cluster.until(
      (states) => states.free.state === 'Ready' && /no Node has registered/.test(states.proxy.detail),
    );

    const node = await world.apply(object('v1', 'Node', 'n1'));
    await world.patch(node, { spec: { taints: null } });
    await cluster.admit(addons, { nodes: ['n1'] });
    const held = await cluster.until((states) => /has seen 0 of 1 Nodes/.test(states.proxy.detail));
    expect(held.dns).toMatchObject({ state: 'Waiting', inventory: [{ name: 'dns' }] });
    expect(await exists(dns)).toEqual([false]);

    await world.setStatus(proxy, pods(1));
    await cluster.ready();
    expect(await exists(dns)).toEqual([true]);
  });

  it('waits for a namespace that does not exist yet, without calling it a failure', async () => {
    const cluster = await world.createCluster();
    await cluster.admit([addon('early', [configMap('early', {}, { namespace: 'late' })])]);
    const { early } = await cluster.until((states) => /"late" not found/.test(states.early.detail));
    expect(early).toMatchObject({ state: 'Applying' });
    await world.apply(object('v1', 'Namespace', 'late'));
    await cluster.ready();
  });

  it('sends an octal mode as kubectl reads it, after the images have been remapped', async () => {
    await (await world.createCluster()).deploy([addon('octal', [withOctalMode('octal')])]);
    expect((await world.get(withOctalMode('octal'))).template.spec.volumes[0].secret.defaultMode).toBe(416);
  });

  it('only reads, and goes on showing Ready, when the Nodes or the API servers change', async () => {
    const cluster = await world.createCluster();
    const addons = [addon('base', [configMap('base')]), addon('top', [configMap('top')], { dependsOn: ['base'] })];
    await cluster.deploy(addons);
    const applies = () => Promise.all([true, false].map((dryRun) => world.countApplies('configmaps', { dryRun })));
    const [before, shown, watch] = [await applies(), new Set(), new AbortController()];
    await cluster.watch((record) => record.addons.forEach(({ state }) => shown.add(state)), watch.signal);
    await cluster.deploy(addons, { nodes: ['new'] });
    await cluster.deploy(addons, { nodes: ['new'], apiServers: [world.api.url, world.api.url] });
    await until(() => shown.size > 0);
    watch.abort();
    expect([...shown]).toEqual(['Ready']);
    expect(await applies()).toEqual(before);
  });

  it('does not answer for new Nodes with an old Ready', async () => {
    const cluster = await world.createCluster();
    const web = workload('Deployment', 'was-ready');
    await cluster.admit([addon('web', [web])]);
    await world.setStatus(web, AVAILABLE);
    await cluster.ready();
    await world.setStatus(web, { availableReplicas: 0 });
    await cluster.admit([addon('web', [web])], { nodes: ['new'] });
    expect((await cluster.until(() => true)).web).toMatchObject({
      state: 'Applying',
      detail: expect.stringMatching(/0 of 1/),
    });
  });

  it('holds a change for what it depends on through an add-on that has not changed', async () => {
    const cluster = await world.createCluster();
    const chain = (bottom, top) => [
      addon('bottom', bottom),
      addon('middle', [], { dependsOn: ['bottom'] }),
      addon('top', top, { dependsOn: ['middle'] }),
    ];
    const [web, last] = [workload('Deployment', 'bottom'), configMap('last')];
    await cluster.deploy(chain([], []));
    await cluster.admit(chain([web], [last]));
    expect((await cluster.until(({ bottom }) => bottom.detail)).top.state).toBe('Waiting');
    expect(await exists(last)).toEqual([false]);
    await world.setStatus(web, AVAILABLE);
    await cluster.ready();
  });

  it('works while the first API server is down', async () => {
    const apiServers = [`https://127.0.0.1:${(await freePorts(1))[0]}`, world.api.url];
    const cluster = await world.createCluster();
    await cluster.deploy([addon('a', [configMap('second')])]);
    await cluster.deploy([addon('a', [configMap('second', { a: '2' })])], { apiServers });
    expect((await world.get(configMap('second'))).data).toEqual({ a: '2' });
  });
});

describe('failing', () => {
  it("names the object and its pod's reason at the timeout, and recovers", async () => {
    const cluster = await world.createCluster();
    const [slow, pod] = [
      workload('Deployment', 'slow'),
      object('v1', 'Pod', 'slow-1', { spec: podSpec }, { labels: { app: 'slow' } }),
    ];
    await world.apply(pod);
    const state = { waiting: { reason: 'ImagePullBackOff', message: 'no such image' } };
    await world.setStatus(pod, { containerStatuses: [{ name: 'main', ready: false, state }] });
    await cluster.admit([addon('slow', [slow], { timeoutMs: 1_500 }), addon('next', [], { dependsOn: ['slow'] })]);

    const states = await cluster.until(({ slow, next }) => /pod slow-1/.test(slow.trouble?.message) && next.trouble);
    expect(states.slow).toMatchObject({ state: 'Failed', trouble: { code: 'AddonTimedOut' } });
    expect(states.slow.trouble.message).toMatch(/Deployment default\/slow: .*ImagePullBackOff: no such image/);
    expect(states.next.trouble.code).toBe('AddonDependencyFailed');
    await world.setStatus(slow, AVAILABLE);
    expect((await cluster.ready()).slow.trouble).toBeUndefined();
  });

  it('reports a failed Job, a refused object and a faulty set at once, and applies the rest', async () => {
    const cluster = await world.createCluster();
    await cluster.admit([
      addon('job', [job('doomed')]),
      addon('typo', [{ ...configMap('typo'), dta: {} }]),
      addon('good', [configMap('twice')]),
      addon('same', [configMap('twice')]),
      addon('other', [configMap('twice', { a: '2' })]),
      addon('hen', [], { dependsOn: ['egg'] }),
      addon('egg', [], { dependsOn: ['hen'] }),
      addon('orphan', [], { dependsOn: ['nobody'] }),
      addon('junk', [{ kind: 'ConfigMap' }]),
    ]);
    const conditions = ['FailureTarget', 'Failed'].map((type) => ({
      type,
      status: 'True',
      reason: 'BackoffLimitExceeded',
    }));
    await world.setStatus(job('doomed'), { startTime: '2026-01-01T00:00:00Z', conditions });
    const states = await cluster.until((all) =>
      Object.values<any>(all).every(({ state }) => /Ready|Failed/.test(state)),
    );
    expect(Object.values<any>(states).map(({ state, trouble }) => trouble?.code ?? state)).toEqual([
      ...['AddonObjectFailed', 'AddonRefused', 'Ready', 'Ready', 'AddonObjectDeclaredTwice'],
      ...['AddonDependencyInvalid', 'AddonDependencyInvalid', 'AddonDependencyInvalid', 'AddonInvalid'],
    ]);
    expect(states.job.trouble.message).toMatch(/Job default\/doomed: .*BackoffLimitExceeded/);
    expect((await world.get(configMap('twice'))).data).toEqual({ a: '1' });
  });

  it('stops waiting for a newer admission and for a deleted cluster, whose objects stay', async () => {
    const cluster = await world.createCluster();
    const [first, second] = [workload('Deployment', 'stuck-1'), workload('Deployment', 'stuck-2')];
    await cluster.admit([addon('stuck', [first])]);
    await cluster.until(({ stuck }) => /stuck-1/.test(stuck.detail));
    await cluster.admit([addon('stuck', [second])]);
    const { stuck } = await cluster.until((states) => /stuck-2/.test(states.stuck.detail));
    expect(listed(stuck)).toEqual(['stuck-1', 'stuck-2']);

    await cluster.setHead('deleting');
    await cluster.setHead('purging');
    await until(async () => !(await cluster.entry()));
    expect(await exists(first, second)).toEqual([true, true]);
  });
});

describe('pruning', () => {
  it('deletes what leaves an add-on, then the add-on', async () => {
    const cluster = await world.createCluster();
    const [a, b] = [configMap('a'), configMap('b')];
    await cluster.deploy([addon('letters', [a, b])]);
    expect(listed((await cluster.deploy([addon('letters', [a])])).letters)).toEqual(['a']);
    expect(await exists(a, b)).toEqual([true, false]);
    expect(await cluster.deploy([])).toEqual({});
    expect(await exists(a)).toEqual([false]);
  });

  it('keeps an object that moves, or whose namespace is written another way', async () => {
    const cluster = await world.createCluster();
    const role = (metadata) => object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'moved', {}, metadata);
    const uids = async () => [
      (await world.get(configMap('moved'))).metadata.uid,
      (await world.get(role({}))).metadata.uid,
    ];
    await cluster.deploy([addon('from', [configMap('moved'), role({ namespace: 'stray' })])]);
    const before = await uids();
    const to = addon('to', [configMap('moved', { a: '2' }, { namespace: 'default' }), role({})], {
      dependsOn: ['from'],
    });
    const states = await cluster.deploy([addon('from', []), to]);
    expect(await uids()).toEqual(before);
    expect([listed(states.from), listed(states.to)]).toEqual([[], ['moved', 'moved']]);
  });

  it('keeps namespaces, CRDs and what is no longer ours, and deletes a namespace if asked', async () => {
    const cluster = await world.createCluster();
    const asked = object('v1', 'Namespace', 'asked', {}, { annotations: { 'slipway.io/prune': 'true' } });
    const [helm, reborn, released] = ['helm', 'reborn', 'released'].map((name) => configMap(name));
    const kept = [object('v1', 'Namespace', 'shared'), definition('Gadget'), helm, reborn, released];
    await cluster.deploy([addon('all', [...kept, asked])]);
    await world.patch(helm, { metadata: { annotations: { 'meta.helm.sh/release-name': 'theirs' } } });
    await world.delete(reborn);
    await world.apply(configMap('reborn', {}, { annotations: { 'slipway.io/addon': 'all' } }));
    await world.patch(released, {
      metadata: { annotations: { 'slipway.io/reconcile': 'false' } },
      data: { a: 'mine' },
    });

    expect((await cluster.deploy([addon('all', [released])])).all.detail).toMatch(/left alone.*ConfigMap released/);
    await cluster.deploy([]);
    for (const one of kept) expect((await world.get(one)).metadata.deletionTimestamp).toBeUndefined();
    expect((await world.get(released)).data).toEqual({ a: 'mine' });
    expect((await world.get(asked)).metadata.deletionTimestamp).toBeDefined();
  });

  it('keeps a failed prune in the inventory until it succeeds', async () => {
    const cluster = await world.createCluster();
    const admission = (kind, spec) => object('admissionregistration.k8s.io/v1', kind, 'guard', { spec });
    const binding = admission('ValidatingAdmissionPolicyBinding', { policyName: 'guard', validationActions: ['Deny'] });
    const resourceRules = [
      { apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE', 'DELETE'], resources: ['configmaps'] },
    ];
    const validations = [{ expression: "oldObject.metadata.name != 'guarded'", message: 'it is guarded' }];
    const [loose, guarded] = [configMap('loose'), configMap('guarded')];
    await cluster.deploy([addon('old', [loose, guarded])]);
    await world.apply(admission('ValidatingAdmissionPolicy', { matchConstraints: { resourceRules }, validations }));
    await world.apply(binding);
    await until(() =>
      world.patch(guarded, { data: { a: String(Date.now()) } }).then(
        () => false,
        () => true,
      ),
    );

    await cluster.admit([]);
    const { old } = await cluster.until((states) => states.old.trouble);
    expect(old).toMatchObject({ state: 'Removing', critical: false, inventory: [{ name: 'guarded' }] });
    expect(old.trouble.message).toMatch(/ConfigMap guarded: .*it is guarded/);
    await world.delete(binding);
    await cluster.until((states) => !states.old);
    expect(await exists(loose, guarded)).toEqual([false, false]);
  });
});

describe('later passes', () => {
  beforeAll(async () => {
    await world.stopReplicas();
    await world.startReplica(0.2);
  });
  const passes = async (count) => {
    const checks = () => world.countApplies('secrets', { dryRun: true });
    const from = await checks();
    await until(async () => (await checks()) > from + count);
  };

  it('write nothing, even after a restart, and do not run an expired Job again', async () => {
    const cluster = await world.createCluster();
    const [web, once] = [workload('Deployment', 'web'), job('once', { ttlSecondsAfterFinished: 0 })];
    const objects = [web, object('v1', 'Secret', 'login', { stringData: { a: 'b' } })];
    await cluster.admit([addon('web', [...objects, once])]);
    await world.setStatus(web, AVAILABLE);
    await until(() => world.get(once));
    await world.delete(once);
    await cluster.ready();
    const snapshot = async () => ({
      record: (await cluster.entry()).version,
      objects: await Promise.all(objects.map(world.get)),
      applies: await Promise.all(
        ['secrets', 'deployments', 'jobs'].map((one) => world.countApplies(one, { dryRun: false })),
      ),
    });
    const before = await snapshot();
    await world.stopReplicas();
    await world.startReplica(0.2);
    await passes(2);
    expect(await snapshot()).toEqual(before);
  });

  it('repair drift, also while another add-on keeps failing', async () => {
    const cluster = await world.createCluster();
    const [edited, deleted] = [configMap('edited'), configMap('deleted')];
    await cluster.admit([addon('drifts', [edited, deleted]), addon('bad', [{ ...configMap('bad'), dta: {} }])]);
    await cluster.until(({ drifts }) => drifts.state === 'Ready');
    await world.patch(edited, { data: { a: 'changed', theirs: 'stays' } });
    await world.delete(deleted);
    await until(async () => (await world.get(edited)).data.a === '1' && (await world.get(deleted)));
    expect((await world.get(edited)).data).toEqual({ a: '1', theirs: 'stays' });
  });
});
