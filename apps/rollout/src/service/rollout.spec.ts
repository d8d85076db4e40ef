import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:https';
import { describe, expect, it } from '@jest/globals';
import { digestOf } from '@slipway/cluster-model';
import { buckets, documents, machineKey } from '@slipway/contracts';
import { signCertificate } from '@slipway/pki';
import { createLog } from '@slipway/runtime';
import { eventually, scrape } from '@slipway/testbed';
import { Beats } from '../agents/beats';
import { NodeAccess } from '../nodes/node-access';
import { specOf } from '../spec.fixture';
import { IDLE_REPORT } from '../world.fixture';
import { decisionLines } from './decision-log';
import { Glances } from './glances';
import { readRecords } from './read-records';
import { useServers } from './servers.fixture';
import { withFirstReadyMark } from './time-to-ready';

const servers = useServers();
const cluster = randomUUID();
const call = { signal: new AbortController().signal, fieldManager: 'test' };
const nodeRef = (name) => ({ apiVersion: 'v1', kind: 'Node', name });

const put = (bucket, key, change) => servers.state.bucket(bucket).modify(key, (old) => ({ ...old, ...change }));
const readPlan = () => servers.state.bucket(buckets.plans).read(cluster);
const expectPlan = (shape) => eventually(async () => expect(await readPlan()).toMatchObject(shape));
const expectCondition = (shape) => expectPlan({ conditions: expect.arrayContaining([expect.objectContaining(shape)]) });
const keyOf = ({ name }) => machineKey({ cluster, machine: name });
const readNode = ({ name }) => servers.admin.get(nodeRef(name), call);

async function apply(generation, worker, workers = 1) {
  const now = new Date().toISOString();
  const stored = { generation, appliedAt: now, appliedBy: 'test', document: specOf({ worker, workers }) };
  const revision = await servers.state.putDocument(documents.revision, cluster, stored);
  await put(buckets.specs, cluster, { name: 'demo', generation, revision, createdAt: now, state: 'active' });
  const bundles = { 'control-plane': digestOf('a'), workers: digestOf('b') };
  await put(buckets.renders, cluster, { generation, revision, result: { ok: true, bundles, addons: digestOf('c') } });
}

async function register(name, providerID, taints = []) {
  await servers.admin.apply({ apiVersion: 'v1', kind: 'Node', metadata: { name }, spec: { providerID, taints } }, call);
}

function heartbeat(name, status = 'True') {
  const lastHeartbeatTime = new Date(Date.now() + Math.random() * 1e9).toISOString();
  return setStatus(`api/v1/nodes/${name}`, { conditions: [{ type: 'Ready', status, lastHeartbeatTime }] });
}

/** Does the part of a kubelet or a controller. */
async function setStatus(path, status) {
  const { url, ca, clientCertificate: cert, clientKey: key } = servers.api;
  const headers = { 'content-type': 'application/merge-patch+json' };
  const outgoing = request(`${url}/${path}/status`, {
    method: 'PATCH',
    ca,
    cert,
    key,
    headers,
    agent: false,
  });
  outgoing.end(JSON.stringify({ status }));
  const [response] = await once(outgoing, 'response');
  expect(response.resume().statusCode).toBe(200);
}

async function applyRbac() {
  const apiGroup = 'rbac.authorization.k8s.io';
  const shared = { apiVersion: `${apiGroup}/v1`, metadata: { name: 'rollout' } };
  const rules = [
    { apiGroups: [''], resources: ['nodes'], verbs: ['list', 'watch', 'patch', 'delete'] },
    { apiGroups: [''], resources: ['pods'], verbs: ['list'] },
    { apiGroups: [''], resources: ['pods/eviction'], verbs: ['create'] },
  ];
  await servers.admin.apply({ ...shared, kind: 'ClusterRole', rules }, call);
  const subjects = [{ apiGroup, kind: 'User', name: 'slipway:rollout' }];
  const roleRef = { apiGroup, kind: 'ClusterRole', name: 'rollout' };
  await servers.admin.apply({ ...shared, kind: 'ClusterRoleBinding', subjects, roleRef }, call);
}

// One cluster's life: each test starts where the one before ended.
describe('a cluster', () => {
  let member, worker, memberAgent, workerAgent, memberReport;
  const running = { ...IDLE_REPORT, staged: true, started: true, cloudInitDisabled: true };

  it('is planned once, by whichever replica', async () => {
    await apply(1, { nodeLabels: { tier: 'web', old: 'yes' }, taints: ['gpu=yes:NoSchedule', 'old:NoSchedule'] });
    await expectPlan({ machines: [{ role: 'ControlPlane' }, { role: 'Node' }] });
    [member, worker] = (await readPlan()).machines;
    memberAgent = await servers.connectAgent({ cluster, machine: member.name });
    workerAgent = await servers.connectAgent({ cluster, machine: worker.name });
  });

  it('refuses a machine that is not in its plan, and a malformed report', async () => {
    const stranger = await servers.connectAgent({ cluster, machine: 'stranger' });
    await expect(stranger.sync(IDLE_REPORT)).rejects.toMatchObject({ trouble: { code: 'UnknownMachine' } });
    await expect(workerAgent.sync({ staged: 'yes' })).rejects.toMatchObject({ trouble: { code: 'BadRequest' } });
    expect(await servers.state.bucket(buckets.reports).keys(cluster)).toEqual([]);
  });

  it('stores a report when it is new or getting old', async () => {
    const reports = servers.state.bucket(buckets.reports);
    const versionAfter = (report) =>
      workerAgent.sync(report).then(async () => (await reports.get(keyOf(worker))).version);
    const first = await versionAfter(IDLE_REPORT);
    expect(await versionAfter(IDLE_REPORT)).toBe(first);
    expect(await versionAfter(running)).toBeGreaterThan(first);
    const aged = await put(buckets.reports, keyOf(worker), { receivedAt: new Date(Date.now() - 60_000).toISOString() });
    expect(await versionAfter(running)).toBeGreaterThan(aged.version);
  });

  it('wakes an agent when there is an assignment for it', async () => {
    expect((await memberAgent.sync(IDLE_REPORT)).assignment).toBeUndefined();
    for (const [machine, address] of [
      [member, servers.address],
      [worker, '192.0.2.21'],
    ]) {
      const nics = [{ subnet: 'static', address }];
      await put(buckets.vms, keyOf(machine), {
        state: 'running',
        nics,
        uuid: machine.name,
        etcdDisks: [],
        iso: 'seed.iso',
      });
    }
    await eventually(() => expect([memberAgent.wakes > 0, workerAgent.wakes > 0]).toEqual([true, true]));
    expect((await memberAgent.sync(IDLE_REPORT)).assignment).toMatchObject({
      etcdStarts: [{ mode: 'found' }],
      podRoutes: [{ cidr: worker.podCIDR, via: '192.0.2.21' }],
    });
  });

  it('admits the add-ons, and waits for its rights', async () => {
    const members = [{ id: '1', name: member.name, peerUrls: [`https://${servers.address}:2380`], learner: false }];
    memberReport = { ...running, apiServerReady: true, etcd: [{ cluster: 'main', healthy: true, members }] };
    await memberAgent.sync(memberReport);
    await expectPlan({ addons: { apiServers: [`https://${servers.address}:6443`], nodes: [] } });
    await expectCondition({ type: 'NodesVisible', reason: 'Forbidden' });
    await applyRbac();
    await expectCondition({ type: 'NodesVisible', status: true });
  });

  it("leaves alone a Node that has a machine's name and another VM's ID", async () => {
    await register(worker.name, 'vsphere://another');
    const node = await readNode(worker);
    await expectPlan({ machines: [{}, { joined: false, trouble: { code: 'ForeignNode' } }] });
    expect(await readNode(worker)).toEqual(node);
    await servers.admin.delete(nodeRef(worker.name), { ...call, uid: node.metadata.uid });
  });

  it('marks its Nodes and becomes Ready', async () => {
    await put(buckets.placements, cluster, { state: 'held' });
    for (const [{ name }, agent, report] of [
      [member, memberAgent, memberReport],
      [worker, workerAgent, running],
    ]) {
      await register(name, `vsphere://${name}`);
      await heartbeat(name);
      await agent.sync({ ...report, appliedAssignment: digestOf((await agent.sync(report)).assignment) });
    }
    await expectPlan({ machines: [{ joined: true }, { joined: true }], addons: { nodes: [member.name, worker.name] } });
    for (const machine of [member, worker]) await put(buckets.vms, keyOf(machine), { iso: undefined });
    const addons = [{ name: 'rbac', critical: true, state: 'Ready', inventory: [] }];
    await put(buckets.addons, cluster, { generation: 1, admission: digestOf((await readPlan()).addons), addons });
    await expectCondition({ type: 'Ready', status: true });

    expect(await readNode(member)).toMatchObject({
      metadata: {
        labels: { 'node-role.kubernetes.io/control-plane': '', 'slipway.io/instance-group': 'control-plane' },
      },
      spec: { podCIDR: member.podCIDR, podCIDRs: [member.podCIDR] },
    });
  });

  it('stores beats a cluster at a time, and wakes only an agent whose orders are out of date', async () => {
    const woken = [];
    const beats = new Beats(servers.state, { wake: ({ machine }) => woken.push(machine) }, createLog('test', 'error'));
    const { report } = await servers.state.bucket(buckets.reports).read(keyOf(worker));
    const { mark } = await workerAgent.sync(report);
    const began = new Date().toISOString();
    beats.note({ cluster, machine: worker.name }, mark);
    beats.note({ cluster, machine: member.name }, mark);
    beats.note({ cluster, machine: 'stranger' }, undefined);
    await beats.onModuleDestroy();

    const { machines } = await servers.state.bucket(buckets.heard).read(cluster);
    expect(Object.keys(machines).sort()).toEqual([member.name, worker.name]);
    expect(Object.values(machines).map((at) => at >= began)).toEqual([true, true]);
    expect(woken).toEqual([member.name]);
  });

  it('stays Ready on an old report whose agent beats, and not once the beats have stopped', async () => {
    const longAgo = new Date(Date.now() - 600_000).toISOString();
    const { receivedAt, report } = await servers.state.bucket(buckets.reports).read(keyOf(worker));
    await put(buckets.reports, keyOf(worker), { receivedAt: longAgo });
    const head = await servers.state.bucket(buckets.specs).read(cluster);
    const { reports } = await readRecords(servers.state, cluster, head, await readPlan());
    expect(reports.get(worker.name).receivedAt >= receivedAt).toBe(true);

    await eventually(async () => {
      await put(buckets.heard, cluster, { machines: {} });
      await put(buckets.reports, keyOf(worker), { report: { ...report, bootId: randomUUID() } });
      expect((await readPlan()).machines[1].stage).toBe('NotReady');
    });
    await workerAgent.sync(report);
    await expectCondition({ type: 'Ready', status: true });
  });

  it('asks a beating agent for its report once an older one has overtaken it', async () => {
    const woken = [];
    const beats = new Beats(servers.state, { wake: ({ machine }) => woken.push(machine) }, createLog('test', 'error'));
    const { report } = await servers.state.bucket(buckets.reports).read(keyOf(worker));
    const { mark } = await workerAgent.sync(report);
    await put(buckets.reports, keyOf(worker), { report: { ...report, appliedAssignment: 'older' } });
    await expectCondition({ type: 'Ready', status: false });
    beats.note({ cluster, machine: worker.name }, mark);
    await beats.onModuleDestroy();
    expect(woken).toEqual([worker.name]);
    await workerAgent.sync(report);
    await expectCondition({ type: 'Ready', status: true });
  });

  it.each([
    { change: 'nothing', notReady: undefined, silentMs: 0, passes: 0 },
    { change: 'a Node', notReady: 'Lost', silentMs: 0, passes: 1 },
    { change: "an agent's silence", notReady: undefined, silentMs: 60_000, passes: 1 },
  ])('gets $passes passes from glances that see $change', async ({ notReady, silentMs, passes }) => {
    const viewOf = (node) => ({ seen: true, byName: new Map([['n', { name: 'n', ...node }]]) });
    let [looks, asked] = [0, 0];
    const read = async () => viewOf({ notReady, resourceVersion: String(++looks) });
    const glances = new Glances(servers.state, { read, viewAgeMs: () => Infinity });
    const reports = new Map([['n', { receivedAt: new Date(Date.now() - silentMs).toISOString() }]]);
    glances.keep({ target: { cluster }, nodes: viewOf({}), reports }, () => asked++);
    await eventually(() => expect(asked > 0 || looks > 2).toBe(true));
    glances.onModuleDestroy();
    expect(asked).toBe(passes);
  });

  it('counts its time to Ready once, though it becomes Ready again', async () => {
    const { addons } = await servers.state.bucket(buckets.addons).read(cluster);
    await put(buckets.addons, cluster, { addons: [{ ...addons[0], state: 'Failed' }] });
    await expectCondition({ type: 'Ready', status: false });
    await put(buckets.addons, cluster, { addons });
    await expectCondition({ type: 'Ready', status: true });

    const scrapes = await Promise.all(servers.healthPorts.map(scrape));
    const of = (part) => scrapes.flatMap(({ values }) => values(`slipway_time_to_ready_seconds_${part}`)).sort();
    expect(of('count')).toEqual([0, 0, 0, 1]);
    const { createdAt } = await servers.state.bucket(buckets.specs).read(cluster);
    expect(Math.max(...of('sum'))).toBeGreaterThan(0);
    expect(Math.max(...of('sum'))).toBeLessThan((Date.now() - Date.parse(createdAt)) / 1_000);
  });

  it('changes labels and taints in place, and removes only its own', async () => {
    const { metadata, spec } = await readNode(worker);
    const theirs = { key: 'theirs', effect: 'NoExecute', timeAdded: '2030-01-01T00:00:00Z' };
    const marks = JSON.parse(metadata.annotations['slipway.io/managed']);
    const claimed = JSON.stringify({
      labels: [...marks.labels, 'theirs'],
      taints: [...marks.taints, 'theirs:NoExecute'],
    });
    const change = { labels: { theirs: 'kept' }, annotations: { 'slipway.io/managed': claimed } };
    await servers.admin.patch(
      nodeRef(worker.name),
      { metadata: change, spec: { taints: [...spec.taints, theirs] } },
      call,
    );

    await apply(2, { nodeLabels: { tier: 'db' }, taints: ['gpu=no:NoSchedule'] });
    await eventually(async () => expect((await readNode(worker)).metadata.labels.tier).toBe('db'));
    const node = await readNode(worker);
    expect(node.metadata.labels).toEqual({
      'node-role.kubernetes.io/node': '',
      'slipway.io/instance-group': 'workers',
      theirs: 'kept',
      tier: 'db',
    });
    expect(node.spec.taints).toEqual([
      expect.objectContaining({ key: 'node.kubernetes.io/not-ready' }),
      theirs,
      { key: 'gpu', value: 'no', effect: 'NoSchedule' },
    ]);
  });

  it('drains a worker within its budget, and then removes its VM and its Node', async () => {
    const { admin } = servers;
    const [namespace, labels] = ['default', { app: 'web' }];
    const podNames = async () =>
      (await admin.list({ apiVersion: 'v1', kind: 'Pod' }, call)).map((p) => p.metadata.name);
    await admin.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: 'default' } }, call);
    const owner = { apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'daemon', uid: randomUUID(), controller: true };
    for (const [name, metadata, nodeName] of [
      ['daemon', { ownerReferences: [owner] }, worker.name],
      ['elsewhere', {}, member.name],
      ['free', {}, worker.name],
      ['web', { labels }, worker.name],
    ]) {
      const spec = { nodeName, terminationGracePeriodSeconds: 0, containers: [{ name: 'c', image: 'none' }] };
      await admin.apply({ apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name, ...metadata }, spec }, call);
      const conditions = [{ type: 'Ready', status: 'True' }];
      await setStatus(`api/v1/namespaces/default/pods/${name}`, { phase: 'Running', conditions });
    }
    const budget = { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: { namespace, name: 'keep-web' } };
    await admin.apply({ ...budget, spec: { minAvailable: 1, selector: { matchLabels: labels } } }, call);
    const allow = (disruptionsAllowed) =>
      setStatus('apis/policy/v1/namespaces/default/poddisruptionbudgets/keep-web', {
        ...{ observedGeneration: 1, expectedPods: 1, currentHealthy: 1, desiredHealthy: 1 },
        disruptionsAllowed,
      });
    await allow(0);
    await memberAgent.sync(memberReport);

    await apply(3, {}, 0);
    const detail = expect.stringMatching(/default\/web .*keep-web/);
    await expectPlan({ machines: [{}, { desired: 'present', stage: 'Retiring', detail }] });
    expect(await podNames()).toEqual(['daemon', 'elsewhere', 'web']);
    expect((await readNode(worker)).spec.unschedulable).toBe(true);

    await apply(4, {});
    await eventually(async () => expect((await readNode(worker)).spec.unschedulable).toBeUndefined());

    await allow(1);
    await apply(5, {}, 0);
    await expectPlan({ machines: [{}, { desired: 'absent' }] });
    expect(await podNames()).toEqual(['daemon', 'elsewhere']);
    expect(await readNode(worker)).toBeDefined();
    await put(buckets.vms, keyOf(worker), { state: 'released' });
    await expectPlan({ machines: [{ name: member.name }] });
    expect(await readNode(worker)).toBeUndefined();
    await eventually(async () => expect(await servers.state.bucket(buckets.reports).keys(cluster)).toHaveLength(1));

    await apply(6, {});
    await expectPlan({ machines: [{}, { role: 'Node' }] });
    worker = (await readPlan()).machines[1];
    await put(buckets.vms, keyOf(worker), { state: 'provisioning', nics: [], etcdDisks: [] });
  }, 180_000);

  it('is deleted in order, and then purged', async () => {
    await put(buckets.specs, cluster, { state: 'deleting' });
    await expectPlan({ state: 'deleting', machines: [{ desired: 'present' }, { desired: 'absent' }] });
    await put(buckets.vms, keyOf(worker), { state: 'released' });
    await expectPlan({ machines: [{ name: member.name, desired: 'absent' }] });
    await put(buckets.vms, keyOf(member), { state: 'released' });
    await put(buckets.placements, cluster, { state: 'released' });
    await expectPlan({ state: 'released', machines: [] });
    await put(buckets.specs, cluster, { state: 'purging' });
    await eventually(async () => expect(await servers.state.holdsCluster('rollout', cluster)).toBe(false));
  });
});

describe('a stored plan', () => {
  const planOf = (generation, status, ...machines): any => ({
    ...{ generation, state: 'active', machines },
    conditions: [{ type: 'Ready', status, reason: status ? 'Ready' : 'Waiting' }],
  });

  it('awaits a first Ready only for a generation that it saw begin', () => {
    const awaits = (before, after) => withFirstReadyMark(before, after).awaitsFirstReady;
    expect([undefined, planOf(1, true)].map((before) => awaits(before, planOf(2, false)))).toEqual([true, true]);
    expect(awaits({ ...planOf(2, false), awaitsFirstReady: true }, planOf(2, false))).toBe(true);
    expect(awaits(planOf(2, false), planOf(2, false))).toBeUndefined();
  });

  it('is logged for what it decides, and once', () => {
    const [old, kept, fresh] = ['old', 'kept', 'new'].map((name) => ({ name, desired: 'present', stage: 'Ready' }));
    const rolling = planOf(2, false, { ...old, stage: 'Retiring', retirement: {} }, kept, fresh);
    const said = (before, after) =>
      [...decisionLines(before, after)].map(([fields, message]: any) => `${fields.machine ?? ''}: ${message}`);
    expect(said(planOf(1, true, old, kept), rolling)).toEqual([
      'old: machine is retiring',
      'old: machine changed stage',
      'new: machine added',
      ': cluster is not Ready',
    ]);
    expect(said(rolling, rolling)).toEqual([]);
    expect(said(rolling, planOf(2, true, kept, fresh))).toEqual(['old: machine removed', ': cluster is Ready']);
  });
});

describe('access to Nodes', () => {
  async function withAccess(use) {
    const { url, ca, caKey } = servers.api;
    const subject = { commonName: 'admin', organizations: ['system:masters'], usages: ['client'] } as const;
    const request = async (_definition, { publicKey }) => ({
      ca,
      ...(await signCertificate({ certificate: ca, privateKey: caKey }, publicKey, subject, 3_600_000)),
    });
    const access = new NodeAccess({ request } as any, createLog('rollout', 'error'));
    await use(access, { cluster, servers: [url] }).finally(() => access.onModuleDestroy());
  }

  it('tells of a change at once, and not of a heartbeat', () =>
    withAccess(async (access, target) => {
      await register('watched', 'vsphere://watched');
      await heartbeat('watched');
      let calls = 0;
      access.watch(target, () => calls++);
      await eventually(() => expect(calls).toBe(1));
      for (let beat = 0; beat < 5; beat++) await heartbeat('watched');
      await heartbeat('watched', 'False');
      await eventually(() => expect(calls).toBeGreaterThan(1));
      expect((await access.read(target, 0, call.signal)).byName.get('watched').notReady).toBeDefined();
      expect(calls).toBe(2);
    }));

  it('does not patch a Node that has changed since it was read', () =>
    withAccess(async (access, target) => {
      await register('raced', 'vsphere://raced');
      const { resourceVersion } = (await readNode({ name: 'raced' })).metadata;
      await heartbeat('raced');
      const body = { metadata: { resourceVersion, labels: { late: 'yes' } } };
      expect(await access.patch(target, [{ name: 'raced', body }], call.signal)).toBe(false);
      expect((await readNode({ name: 'raced' })).metadata.labels?.late).toBeUndefined();
    }));
});
