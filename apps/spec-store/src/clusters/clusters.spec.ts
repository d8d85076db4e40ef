import { randomUUID, X509Certificate } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { describe, expect, it } from '@jest/globals';
import { buckets, documents } from '@slipway/contracts';
import { createKeyPair } from '@slipway/pki';
import { until } from '@slipway/testbed';
import { specOf, useInstallation, virtualIPOf } from '../spec-store.fixture';

const store = useInstallation();
const withWorkers = (name, count) => specOf(name).replace('minSize: 2', `minSize: ${count}`);
const headOf = (uid) => store.state.bucket(buckets.specs).read(uid);
const READY = { type: 'Ready', status: true, reason: 'Ready', message: '', since: new Date().toISOString() };

describe('apply', () => {
  it('makes a revision only when the meaning changes', async () => {
    expect((await store.apply('same')).body).toMatchObject({ generation: 1, changed: true });
    const resaved = `# a comment\n${specOf('same')}`.replaceAll('\n', '\r\n');
    expect((await store.apply('same', resaved)).body).toMatchObject({ generation: 1, changed: false });
    expect((await store.apply('same', withWorkers('same', 3))).body).toMatchObject({ generation: 2, changed: true });
  });

  it('refuses a bad spec whole, with file, line and field', async () => {
    const text = specOf('bad').replace('cpus: 4', 'cpu: 4');
    const { status, body } = await store.apply('bad', text);
    const line = text.split('\n').indexOf('  cpu: 4') + 1;
    expect(status).toBe(422);
    expect(body.problems).toMatchObject([{ file: 'spec.yaml', line, column: 3, path: 'spec.cpu' }]);
    expect(await store.state.bucket(buckets.names).read('bad')).toBeUndefined();
  });

  it('refuses a change that a live cluster cannot take', async () => {
    const { uid } = (await store.apply('fixed')).body;
    const { body } = await store.apply('fixed', specOf('fixed').replace('datacenter: Main', 'datacenter: Other'));
    expect(body.problems).toMatchObject([{ file: 'spec.yaml', path: 'spec.vsphere.datacenter' }]);
    expect((await headOf(uid)).generation).toBe(1);
  });

  it('refuses the next minor version until every machine has left the last one', async () => {
    const uid = await store.planned('upgraded');
    const upgrade = (version) => store.apply('upgraded', specOf('upgraded').replace('v1.34.3', version));
    expect((await upgrade('v1.35.0')).status).toBe(202);
    expect((await upgrade('v1.36.0')).body.problems).toMatchObject([{ code: 'UpgradeUnfinished', file: 'spec.yaml' }]);
    expect((await upgrade('v1.35.1')).status).toBe(202);

    const { revision } = await headOf(uid);
    await store.changePlan(uid, ({ machines }) => ({ machines: machines.map((one) => ({ ...one, revision })) }));
    expect((await upgrade('v1.36.0')).status).toBe(202);
  });

  it("refuses a spec under another cluster's name", async () => {
    expect((await store.apply('this', specOf('that'))).status).toBe(400);
  });

  it('gives racing applies one cluster and an unbroken history', async () => {
    const replies = await Promise.all([1, 2, 3, 4].map((count) => store.apply('race', withWorkers('race', count))));
    const { uid } = replies[0].body;
    expect(replies.map(({ body }) => body.uid)).toEqual([uid, uid, uid, uid]);
    expect(replies.map(({ body }) => body.generation).sort()).toEqual([1, 2, 3, 4]);

    const sizes = [];
    for (let digest = (await headOf(uid)).revision; digest;) {
      const { document, previous } = await store.state.readDocument(documents.revision, uid, digest);
      sizes.push(document.groups[1].spec.minSize);
      digest = previous;
    }
    expect(sizes.sort()).toEqual([1, 2, 3, 4]);
  });

  it('does not start afresh when the head of a planned cluster is lost', async () => {
    const uid = await store.planned('damaged');
    await store.state.bucket(buckets.specs).purge(uid);
    expect((await store.apply('damaged')).body.code).toBe('StateDamaged');
  });
});

it('never takes an old Ready for a new one', async () => {
  const uid = await store.planned('ready');
  await store.changePlan(uid, () => ({ conditions: [READY] }));
  expect((await store.call('GET', '/v1/clusters/ready')).body).toMatchObject({ ready: true, machineCount: 3 });
  await store.apply('ready', withWorkers('ready', 3));
  const { body } = await store.call('GET', '/v1/clusters');
  expect(body.find(({ name }) => name === 'ready')).toMatchObject({ ready: false, observedGeneration: 1 });
});

it('has an unchanged spec checked again, and is not Ready until the plan answers that very check', async () => {
  const uid = await store.planned('again');
  const isReady = async () => (await store.call('GET', '/v1/clusters/again')).body.ready;
  const before = await headOf(uid);
  const answer = (recheck) => {
    const addons = { generation: 1, set: before.revision, apiServers: [], nodes: [], recheck };
    return store.changePlan(uid, () => ({ conditions: [READY], addons }));
  };
  await answer(undefined);
  expect(await isReady()).toBe(true);

  const replies = await Promise.all([store.apply('again'), store.apply('again')]);
  expect(replies.map(({ body }) => body)).toEqual(Array(2).fill({ name: 'again', uid, generation: 1, changed: false }));
  expect(await headOf(uid)).toEqual({ ...before, recheck: 2 });
  expect(await isReady()).toBe(false);
  await answer(1);
  expect(await isReady()).toBe(false);
  await answer(2);
  expect(await isReady()).toBe(true);
});

it("signs a user's own key for a short time", async () => {
  await store.apply('access');
  const { publicKey } = createKeyPair();
  const ask = (lifetimeSeconds) =>
    store.call('POST', '/v1/clusters/access/credentials', { publicKey, lifetimeSeconds });
  const { body } = await ask(600);
  const certificate = new X509Certificate(body.certificate);
  expect(body.server).toBe(`https://${virtualIPOf('access')}:6443`);
  expect(certificate.verify(new X509Certificate(body.ca).publicKey)).toBe(true);
  expect(Date.parse(certificate.validTo)).toBeLessThanOrEqual(Date.now() + 600_000);
  expect((await ask(86_401)).status).toBe(400);
});

describe('delete', () => {
  it('is refused for a UID that the name no longer has', async () => {
    const { uid } = (await store.apply('kept')).body;
    expect((await store.call('DELETE', `/v1/clusters/kept?uid=${randomUUID()}`)).status).toBe(409);
    expect((await headOf(uid)).state).toBe('active');
  });

  it('goes on with a renewed vCenter certificate, and takes no other edit', async () => {
    const { uid } = (await store.apply('renewed')).body;
    await store.call('DELETE', '/v1/clusters/renewed');
    const pinned = (text) => text.replace('    datacenter:', `    thumbprint: ${'AB:'.repeat(31)}AB\n    datacenter:`);
    expect((await store.apply('renewed', pinned(withWorkers('renewed', 3)))).status).toBe(409);
    expect((await store.apply('renewed', pinned(specOf('renewed')))).status).toBe(202);
    expect(await headOf(uid)).toMatchObject({ state: 'deleting', generation: 2 });
  });

  it('keeps the keys until every service has let go, then leaves nothing and never reuses the UID', async () => {
    const [uid, other] = [await store.planned('gone'), await store.planned('neighbour')];
    await store.agent(uid, 'one');
    const lines = createInterface(await store.open('GET', '/v1/clusters/gone/watch'));
    const events = [];
    lines.on('line', (line) => line && events.push(JSON.parse(line)));
    await until(() => events.length === 1);

    expect((await store.call('DELETE', `/v1/clusters/gone?uid=${uid}`)).body.deleting).toBe(true);
    expect((await store.apply('gone')).body.message).toContain('being deleted');
    await until(() => events.at(-1).status.deleting);
    expect((await headOf(uid)).state).toBe('deleting');

    await store.changePlan(uid, () => ({ state: 'released', machines: [] }));
    await until(async () => (await headOf(uid)).state === 'purging');
    await store.state.purgeCluster('rollout', uid);
    expect(await store.state.bucket(buckets.secrets).read(uid)).toBeDefined();

    await store.state.purgeCluster('renderer', uid);
    await until(() => events.at(-1).event === 'deleted');
    expect(await store.state.holdsCluster('spec-store', uid)).toBe(false);
    const copies = readdirSync(store.environment.SLIPWAY_KEY_COPY_DIR);
    expect([uid, other].map((one) => copies.includes(`${one}.json`))).toEqual([false, true]);
    expect((await store.call('GET', '/v1/clusters/gone')).status).toBe(404);
    expect((await store.apply('gone')).body.uid).not.toBe(uid);
  });
});
