import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { buildJobObjects } from '@slipway/bundles';
import { freePorts, until } from '@slipway/testbed';
import { startControlPlane } from './control-plane.fixture';
import { startWorld } from './deployer.fixture';
import { addon, configMap, definition, job, object, withOctalMode, workload } from './objects.fixture';

let world, node;
const byJob = (name, objects, rest = {}) =>
  addon(name, objects, { job: { image: 'registry.test/kubectl:1' }, ...rest });
const exists = async (...objects) => Promise.all(objects.map(async (one) => (await world.get(one)) !== undefined));
const uidOf = async (one) => (await world.get(one))?.metadata.uid;

async function carriersOf(name) {
  const kinds = [
    ...['ConfigMap', 'Secret', 'ServiceAccount'].map((kind) => ({ apiVersion: 'v1', kind })),
    { apiVersion: 'batch/v1', kind: 'Job' },
    { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRoleBinding' },
  ];
  const lists = await Promise.all(
    kinds.map((one) => world.list({ ...one, labelSelector: `slipway.io/job-of=${name}` })),
  );
  return lists.flat();
}

async function deployed(one) {
  const cluster = await world.createCluster();
  await cluster.admit([one]);
  await node.runNext(one.name);
  await cluster.ready();
  return cluster;
}

beforeAll(async () => {
  world = await startWorld();
  node = await startControlPlane(world);
  await world.startReplica();
}, 600_000);
afterEach(() => world.retireClusters());
afterAll(async () => {
  await world?.stopReplicas();
  await node?.stop();
  await world?.stop();
});

describe('deploying', () => {
  it('takes a custom resource before its large CRD and namespace, megabytes, a Secret and an octal mode in one run', async () => {
    const widget = object('example.test/v1', 'Widget', 'w', { spec: { on: 'yes' } }, { namespace: 'w' });
    const large = ['l1', 'l2', 'l3'].map((name) => configMap(name, { x: 'é'.repeat(200_000) }));
    const login = object('v1', 'Secret', 'login', { stringData: { password: 'not-for-configmaps' } });
    const crd = definition('Widget', 'd'.repeat(300_000));
    await deployed(
      byJob('big', [widget, crd, object('v1', 'Namespace', 'w'), ...large, login, withOctalMode('octal')]),
    );

    expect((await world.get(widget)).spec).toEqual(widget.spec);
    expect((await world.get(large[2])).data).toEqual(large[2].data);
    expect((await world.get(withOctalMode('octal'))).template.spec.volumes[0].secret.defaultMode).toBe(416);
    expect(atob((await world.get(login)).data.password)).toBe('not-for-configmaps');
    const configMaps = (await carriersOf('big')).filter(({ kind }) => kind === 'ConfigMap');
    expect(JSON.stringify(configMaps)).not.toContain('not-for-configmaps');
  });

  it('loses no update to a crash between the ConfigMaps and the Job', async () => {
    const version = (a) => byJob('crash', [configMap('crash', { a })]);
    const cluster = await deployed(version('1'));
    await world.stopReplicas();
    await cluster.admit([version('2')]);
    for (const one of buildJobObjects(version('2')).slice(0, -1)) await world.apply(one, 'slipway');
    await world.startReplica();
    const { metadata } = await node.runNext('crash');
    await cluster.ready();
    expect((await world.get(configMap('crash'))).data).toEqual({ a: '2' });
    const names = (await carriersOf('crash')).map((one) => one.metadata.name);
    expect(names.filter((name) => !name.startsWith(metadata.name))).toEqual(['slipway-job-crash', 'slipway:job:crash']);
  });

  it('runs the Job again for drift and only then, and waits for what it applied', async () => {
    const [web, settings] = [workload('Deployment', 'web'), configMap('settings')];
    const addons = [byJob('drift', [web, settings])];
    const available = {
      observedGeneration: 1,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
    };
    const cluster = await world.createCluster();
    const runAndStart = async () => {
      const ran = await node.runNext('drift');
      await cluster.until(({ drift }) => /^Deployment default\/web/.test(drift.detail));
      await world.setStatus(web, available);
      await cluster.ready();
      return ran;
    };
    await cluster.admit(addons);
    const first = await runAndStart();
    await cluster.deploy(addons, { recheck: 1 });
    expect(await uidOf(first)).toBe(first.metadata.uid);

    await world.delete(web);
    await cluster.admit(addons, { recheck: 2 });
    await runAndStart();
    await world.patch(settings, { data: { a: 'by hand' } });
    await cluster.admit(addons, { recheck: 3 });
    await node.runNext('drift');
    await cluster.ready();
    expect((await world.get(settings)).data).toEqual({ a: '1' });
  });

  it('changes an add-on through another Node while the first is down but still called Ready', async () => {
    const cluster = await deployed(byJob('down', [configMap('down')]));
    await node.addNode('first', { conditions: [{ type: 'Ready', status: 'True' }] });
    const apiServers = [`https://127.0.0.1:${(await freePorts(1))[0]}`, world.api.url];
    await cluster.admit([byJob('down', [configMap('down', { a: '2' })])], { apiServers });
    const { affinity } = (await node.runNext('down')).spec.template.spec;
    const { nodeSelectorTerms } = affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution;
    expect(nodeSelectorTerms.flatMap(({ matchFields }) => matchFields[0].values)).toEqual(['second']);
    await cluster.ready();
    expect((await world.get(configMap('down'))).data).toEqual({ a: '2' });
  });

  it('starts another Job when its Node dies, without calling it a failure', async () => {
    const cluster = await world.createCluster();
    await node.addNode('first', { conditions: [{ type: 'Ready', status: 'True' }] });
    await cluster.admit([byJob('moves', [configMap('moves')])]);
    await node.startPod(await node.next('moves'));
    const setReady = (status) =>
      world.setStatus(object('v1', 'Node', 'second'), { conditions: [{ type: 'Ready', status }] });
    await setReady('Unknown');
    const moved = await node.next('moves');
    await setReady('True');
    expect(JSON.stringify(moved.spec.template.spec.affinity)).toContain('["first"]');
    expect((await cluster.until(() => true)).moves.state).toBe('Applying');
  });

  it('keeps every object when the delivery changes, either way', async () => {
    const kept = configMap('switch');
    const cluster = await world.createCluster();
    await cluster.deploy([addon('switch', [kept])]);
    const uid = await uidOf(kept);
    await cluster.admit([byJob('switch', [kept])]);
    await node.runNext('switch');
    await cluster.ready();
    expect((await cluster.deploy([addon('switch', [kept])])).switch.jobImage).toBeUndefined();
    expect([await uidOf(kept), await carriersOf('switch')]).toEqual([uid, []]);
  });
});

describe('failing', () => {
  it("reports a failed pod at once with kubectl's log, and retries", async () => {
    const cluster = await world.createCluster();
    await cluster.admit([byJob('fails', [configMap('early', {}, { namespace: 'late' })], { timeoutMs: 3_600_000 })]);
    await node.runNext('fails');
    const { fails } = await cluster.until((states) => states.fails.trouble);
    expect(fails).toMatchObject({ state: 'Failed', trouble: { code: 'AddonObjectFailed' } });
    expect(fails.trouble.message).toMatch(/fails-deploy-job.*its log ends:\n.*namespaces "late" not found/);
    await world.apply(object('v1', 'Namespace', 'late'));
    await node.runNext('fails');
    await cluster.ready();
  });

  it('says why a pod cannot start, fails only at the timeout, and lets the slow Job finish', async () => {
    const slow = (timeoutMs) => [byJob('slow', [configMap('slow')], { timeoutMs })];
    const cluster = await world.createCluster();
    await cluster.admit(slow(3_600_000));
    const started = await node.next('slow');
    const state = { waiting: { reason: 'ImagePullBackOff', message: 'no such image' } };
    await world.setStatus(await node.startPod(started), { containerStatuses: [{ name: 'apply-objects', state }] });
    expect((await cluster.until((all) => /no such image/.test(all.slow.detail))).slow.state).toBe('Applying');

    await cluster.admit(slow(2_000));
    const { trouble } = (await cluster.until((all) => /no such image/.test(all.slow.trouble?.message))).slow;
    expect(trouble.code).toBe('AddonTimedOut');
    await node.run(started);
    await cluster.ready();
    expect(await uidOf(started)).toBe(started.metadata.uid);
  });

  it("reports the log of a Job among a direct add-on's objects", async () => {
    const cluster = await world.createCluster();
    await cluster.admit([addon('migrate', [job('migrate')])]);
    const live = await until(() => world.get(job('migrate')));
    await node.failPod(await node.startPod(live), 'main', 'step 1\n\u001b[31mno such table\n');
    const conditions = ['FailureTarget', 'Failed'].map((type) => ({ type, status: 'True' }));
    await world.setStatus(live, { startTime: '2026-01-01T00:00:00Z', conditions });
    const { migrate } = await cluster.until((states) => states.migrate.trouble);
    expect(migrate.trouble.message).toContain('its log ends:\nstep 1 | [31mno such table');
  });
});

describe('deleting', () => {
  it('deletes by a Job what leaves, after the update, then the add-on but not its namespace, CRD or what Helm took', async () => {
    const [a, b, helm] = ['a', 'b', 'helm'].map((name) => configMap(name));
    const kept = [object('v1', 'Namespace', 'shared'), definition('Gadget'), helm];
    const cluster = await deployed(byJob('gone', [a, b, ...kept]));
    await cluster.admit([byJob('gone', [a, ...kept])]);
    expect((await node.runNext('gone')).metadata.name).toMatch(/^gone-deploy-job/);
    const deletion = await node.next('gone');
    expect(deletion.metadata.name).toMatch(/^gone-delete-job/);
    expect(await exists(b)).toEqual([true]);
    await node.run(deletion);
    await cluster.ready();
    expect(await exists(a, b)).toEqual([true, false]);

    await world.patch(helm, { metadata: { annotations: { 'meta.helm.sh/release-name': 'theirs' } } });
    await cluster.admit([]);
    await node.runNext('gone');
    await cluster.until((states) => !states.gone);
    expect([await exists(a), await carriersOf('gone')]).toEqual([[false], []]);
    for (const one of kept) expect((await world.get(one)).metadata.deletionTimestamp).toBeUndefined();
  });

  it('withdraws a waiting delete Job whose object is handed over', async () => {
    const cluster = await deployed(byJob('given', [configMap('given')]));
    await cluster.admit([]);
    await node.next('given');
    await world.apply(configMap('given'));
    await cluster.until((states) => !states.given);
    expect([await exists(configMap('given')), await carriersOf('given')]).toEqual([[true], []]);
  });

  it('withdraws a delete Job left by a crash before it applies an object that is wanted again', async () => {
    const cluster = await deployed(byJob('left', [configMap('left')]));
    await cluster.admit([]);
    const deletion = await node.next('left');
    await world.stopReplicas();
    // An orderly stop withdraws the Job, which a crash would not.
    const { name, namespace, labels } = deletion.metadata;
    const leftover = { ...job(name), metadata: { name, namespace, labels } };
    await until(async () => !(await world.get(leftover)));
    await world.apply(leftover, 'slipway');

    // The Deployment never gets ready, which holds back the removed add-on's own clean-up.
    await cluster.admit([addon('heir', [configMap('left', { a: '2' }), workload('Deployment', 'heir')])]);
    await world.startReplica();
    await until(async () => (await world.get(configMap('left'))).data.a === '2');
    expect(await exists(leftover)).toEqual([false]);
  });
});
