import { setMaxListeners } from 'node:events';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { signCertificate } from '@slipway/pki';
import { startApiServer, until } from '@slipway/testbed';
import fc from 'fast-check';
import { InvalidName, KubeClient, KubeClients, refOf, UnknownKind, Unreachable } from './index';
import { startRelay } from './relay.fixture';

let api;
let kube;
const cleanUps = [];
const call = { signal: new AbortController().signal };
setMaxListeners(0, call.signal);
const asTest = { ...call, fieldManager: 'test' };
const CONFIG_MAP = { apiVersion: 'v1', kind: 'ConfigMap' };
const configMap = (name, data = {}, labels = {}) => ({ ...CONFIG_MAP, metadata: { name, labels }, data });
const names = (objects) => objects.map(({ metadata }) => metadata.name).sort();

const clientOf = (...servers) =>
  new KubeClient({ servers, ca: api.ca, certificate: api.clientCertificate, key: api.clientKey });

async function throughRelays(count) {
  const relays = await Promise.all(Array.from({ length: count }, () => startRelay(api.url)));
  const client = clientOf(...relays.map(({ url }) => url));
  cleanUps.push(() => client.close(), ...relays.map(({ stop }) => stop));
  return { client, relays };
}

beforeAll(async () => {
  api = await startApiServer();
  kube = clientOf(api.url);
}, 600_000);
afterEach(() => cleanUps.splice(0).forEach((cleanUp) => cleanUp()));
afterAll(async () => {
  kube?.close();
  await api?.stop();
});

describe('objects', () => {
  it('keeps the fields that the typed models rename', async () => {
    const limits = [{ type: 'Container', default: { cpu: '1' } }];
    const range = { apiVersion: 'v1', kind: 'LimitRange', metadata: { name: 'range' }, spec: { limits } };
    await kube.apply(range, asTest);
    expect((await kube.get(refOf(range), call)).spec.limits).toMatchObject(limits);
  });

  it('delivers any text unchanged', async () => {
    const arrives = async (text) => {
      const applied = await kube.apply(configMap('text', { text }), { ...asTest, dryRun: true });
      expect(applied.data.text).toBe(text);
    };
    const awkward = ['\u007f', 'a\u0085b', '\u009f', 'a \u2028 b', '\ufeff\uffff', '😀', 'yes', '0644', '\0'];
    await fc.assert(fc.asyncProperty(fc.string({ unit: 'binary' }), arrives), {
      seed: 1,
      numRuns: 50,
      examples: awkward.map((text) => [text]),
    });
    expect(await kube.get(refOf(configMap('text')), call)).toBeUndefined();
  });

  it('refuses an unknown field for good, naming the object', async () => {
    await expect(kube.apply({ ...configMap('typo'), dta: {} }, asTest)).rejects.toMatchObject({
      message: expect.stringMatching(/^ConfigMap typo: .*dta/),
      transient: false,
    });
  });

  it('merges a patch', async () => {
    await kube.apply(configMap('patched', { a: '1', b: '2' }), asTest);
    const { data } = await kube.patch(refOf(configMap('patched')), { data: { a: null, c: '3' } }, call);
    expect(data).toEqual({ b: '2', c: '3' });
  });

  it('deletes only the object with that UID', async () => {
    const ref = refOf(configMap('reborn'));
    const { uid } = (await kube.apply(configMap('reborn'), asTest)).metadata;
    expect(await kube.delete(ref, { ...call, uid })).toBe(true);
    expect(await kube.delete(ref, { ...call, uid })).toBe(false);
    await kube.apply(configMap('reborn'), asTest);
    await expect(kube.delete(ref, { ...call, uid })).rejects.toMatchObject({ code: 409 });
    expect(await kube.get(ref, call)).toBeDefined();
  });

  it.each(['', '.', '..', 'a/b'])('never turns the name %j into another path', async (name) => {
    await expect(kube.delete({ ...CONFIG_MAP, name }, { ...call, uid: 'u' })).rejects.toThrow(InvalidName);
  });

  it('lists more than a page', async () => {
    for (let batch = 0; batch < 17; batch++) {
      const apply = (_, index) => kube.apply(configMap(`page-${batch}-${index}`, {}, { paged: 'yes' }), asTest);
      await Promise.all(Array.from({ length: 30 }, apply));
    }
    const items = await kube.list({ ...CONFIG_MAP, labelSelector: 'paged' }, call);
    expect(new Set(names(items)).size).toBe(510);
    expect(items[0]).toMatchObject(CONFIG_MAP);
  });

  it('learns a new kind, and does not take a retired version for a missing object', async () => {
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const definition = (served) => ({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'mice.example.test' },
      spec: {
        group: 'example.test',
        scope: 'Cluster',
        names: { kind: 'Mouse', plural: 'mice' },
        versions: [
          { name: 'v1', served, storage: false, schema },
          { name: 'v2', served: true, storage: true, schema },
        ],
      },
    });
    const mouse = { apiVersion: 'example.test/v1', kind: 'Mouse', metadata: { name: 'm' }, spec: { from: 1, x: [{}] } };
    await expect(kube.apply(mouse, asTest)).rejects.toThrow(UnknownKind);
    await kube.apply(definition(true), asTest);
    await until(() => kube.discover(mouse, call));
    expect((await kube.apply(mouse, asTest)).spec).toEqual(mouse.spec);

    await kube.apply(definition(false), asTest);
    let outcome;
    await until(async () => (outcome = await kube.get(refOf(mouse), call).catch((error) => error))?.kind !== 'Mouse');
    expect(outcome).toBeInstanceOf(UnknownKind);
    await until(async () => {
      kube.close();
      kube = clientOf(api.url);
      return (await kube.discover(mouse, { ...call, anyVersion: true }))?.apiVersion === 'example.test/v2';
    });
  });
});

describe('connections', () => {
  const ref = { apiVersion: 'v1', kind: 'Namespace', name: 'default' };

  it('keeps one alive, and replaces it when it was cut', async () => {
    const { client, relays } = await throughRelays(1);
    for (let count = 0; count < 5; count++) await client.get(ref, call);
    expect(relays[0].connections).toBe(1);
    relays[0].cut();
    expect(await client.get(ref, call)).toBeDefined();
  });

  it('leaves a server that has gone silent, and stays away', async () => {
    const { client, relays } = await throughRelays(2);
    await client.get(ref, call);
    relays[0].silent = true;
    expect(await client.get(ref, { ...call, timeoutMs: 6_000 })).toBeDefined();
    relays[0].silent = false;
    await client.get(ref, call);
    expect(relays.map(({ connections }) => connections)).toEqual([1, 1]);
  });

  it('names every server when none answers', async () => {
    const { client, relays } = await throughRelays(2);
    relays[0].stop();
    relays[1].silent = true;
    const error = await client.get(ref, { ...call, timeoutMs: 500 }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Unreachable);
    expect(error.message).toMatch(new RegExp(`^Namespace default: .*${relays[0].url}.*${relays[1].url}: no answer`));
  });

  it("throws the signal's reason", async () => {
    const { client, relays } = await throughRelays(1);
    relays[0].silent = true;
    const stop = new AbortController();
    setTimeout(() => stop.abort(new Error('enough')), 50);
    await expect(client.get(ref, { signal: stop.signal })).rejects.toThrow('enough');
  });

  it('resumes a watch on another server and misses nothing', async () => {
    const { client, relays } = await throughRelays(2);
    const watched = (name) => kube.apply(configMap(name, {}, { watched: 'yes' }), asTest);
    const first = await watched('w1');
    const stop = new AbortController();
    const watch = client.watch({ ...CONFIG_MAP, labelSelector: 'watched' }, { signal: stop.signal });
    const next = async () => names((await watch.next()).value).join();
    expect(await next()).toBe('w1');
    await watched('w2');
    expect(await next()).toBe('w1,w2');

    relays[0].stop();
    await kube.delete(refOf(first), { ...call, uid: first.metadata.uid });
    expect(await next()).toBe('w2');
    const waiting = next();
    stop.abort(new Error('enough'));
    await expect(waiting).rejects.toThrow('enough');
  });

  it('gives each cluster one client, with a certificate for a key of its own', async () => {
    const asked = [];
    const clients = new KubeClients(async (publicKey, cluster) => {
      asked.push(cluster);
      const subject = { commonName: 'nobody', usages: ['client'] };
      const authority = { certificate: api.ca, privateKey: api.caKey };
      return { ca: api.ca, ...(await signCertificate(authority, publicKey, subject, 3_600_000)) };
    });
    cleanUps.push(() => clients.close());
    const read = () => clients.for('a', [api.url]).get(ref, call);
    await expect(clients.for('a', []).get(ref, call)).rejects.toThrow(Unreachable);
    await expect(read()).rejects.toMatchObject({ code: 403, message: expect.stringContaining('"nobody"') });
    expect(asked).toEqual(['a']);
    clients.drop('a');
    await expect(read()).rejects.toMatchObject({ code: 403 });
    expect(asked).toEqual(['a', 'a']);
  });
});
