import { randomUUID } from 'node:crypto';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { renderCluster } from '@slipway/bundles';
import { readSpec } from '@slipway/cluster-model';
import { buckets, documents } from '@slipway/contracts';
import { Conflict, createBrokerKeys, createLog, launchBroker, startService } from '@slipway/runtime';
import { natsServer, until } from '@slipway/testbed';
import { RenderService } from './render.service';
import { renderer } from './renderer.module';

let directory, broker, state, text;

beforeAll(async () => {
  text = await readFile(new URL('../../../examples/minimal.yaml', import.meta.url), 'utf8');
  directory = await mkdtemp(join(tmpdir(), 'slipway-renderer-'));
  broker = await launchBroker({
    binary: await natsServer(),
    directory,
    keys: await createBrokerKeys(),
    host: '127.0.0.1',
    port: 0,
  });
  state = await broker.openState();
}, 600_000);

afterAll(async () => {
  await broker?.stop();
  await rm(directory, { recursive: true, force: true });
});

async function apply(cluster, generation, edit: (document) => unknown = () => undefined) {
  const { document } = readSpec([{ name: 'minimal.yaml', text }]);
  edit(document);
  const now = new Date().toISOString();
  const revision = await state.putDocument(documents.revision, cluster, {
    generation,
    appliedAt: now,
    appliedBy: 'test',
    document,
  });
  await state
    .bucket(buckets.specs)
    .modify(cluster, () => ({ name: 'first', generation, revision, createdAt: now, state: 'active' }));
  return { document, revision };
}

const mark = (cluster, to) => state.bucket(buckets.specs).modify(cluster, (head) => ({ ...head, state: to }));
const entryOf = (cluster) => state.bucket(buckets.renders).get(cluster);

async function rendered(cluster, generation) {
  await until(async () => (await entryOf(cluster))?.value.generation === generation);
  return (await entryOf(cluster)).value;
}

describe('two replicas', () => {
  const early = randomUUID();
  let replicas = [];
  beforeAll(async () => {
    await apply(early, 1);
    const settings = { ...broker.settingsFor('renderer'), SLIPWAY_LOG_LEVEL: 'silent' };
    replicas = [await startService(renderer, settings), await startService(renderer, settings)];
  });
  afterAll(() => Promise.all(replicas.map((replica) => replica.stop())));

  it('render what was applied while they were down', async () => {
    expect((await rendered(early, 1)).result.ok).toBe(true);
  });

  it('store what offline rendering gives, and change only the digests that an edit touches', async () => {
    const cluster = randomUUID();
    const { document, revision } = await apply(cluster, 1);
    const { result, ...first } = await rendered(cluster, 1);
    const offline = renderCluster(document);
    expect(first).toEqual({ generation: 1, revision });
    expect(await state.readDocument(documents.addonSet, cluster, result.addons)).toEqual(offline.addons);
    for (const group of ['control-plane', 'workers']) {
      expect(await state.readDocument(documents.bundle, cluster, result.bundles[group])).toEqual(
        offline.bundles[group],
      );
    }

    await apply(cluster, 2, ({ groups }) => (groups[1].spec.kubelet.maxPods = 50));
    const second = (await rendered(cluster, 2)).result;
    expect(second).toEqual({
      ...result,
      bundles: { ...result.bundles, workers: expect.not.stringContaining(result.bundles.workers) },
    });
  });

  it('say why a spec cannot be rendered, and recover at the next', async () => {
    const cluster = randomUUID();
    await apply(cluster, 1, (document) => (document.cluster.spec.containerd.configOverride = '['));
    expect((await rendered(cluster, 1)).result.trouble.message).toMatch(
      /spec\.containerd\.configOverride: This is not TOML/,
    );
    await apply(cluster, 2, (document) => (document.cluster.spec.kubernetesVersion = 'v1.99.0'));
    expect((await rendered(cluster, 2)).result.trouble.message).toMatch(/No hash is known/);
    await apply(cluster, 3);
    expect((await rendered(cluster, 3)).result.ok).toBe(true);
  });

  it('purge one cluster and leave the others', async () => {
    const cluster = randomUUID();
    await apply(cluster, 1);
    await Promise.all([rendered(cluster, 1), rendered(early, 1)]);
    await mark(cluster, 'purging');
    await until(async () => !(await state.holdsCluster('renderer', cluster)));
    expect(await state.holdsCluster('renderer', early)).toBe(true);
  });
});

describe('a pass', () => {
  const pass = (cluster, through = state) =>
    new RenderService(through, createLog('renderer', 'silent')).reconcile(cluster, new AbortController().signal);

  it.each([
    ['the generation is rendered', () => undefined],
    ['the head is older than the render', (cluster) => apply(cluster, 1)],
    ['the cluster is being deleted', (cluster) => mark(cluster, 'deleting')],
    ['the head is missing', (cluster) => state.bucket(buckets.specs).purge(cluster)],
  ])('writes and removes nothing when %s', async (_, change) => {
    const cluster = randomUUID();
    await apply(cluster, 2);
    await pass(cluster);
    const before = await entryOf(cluster);
    await change(cluster);
    await pass(cluster);
    expect(before.value.generation).toBe(2);
    expect(await entryOf(cluster)).toEqual(before);
  });

  it('loses to a later generation that was rendered meanwhile', async () => {
    const cluster = randomUUID();
    await apply(cluster, 1);
    const overtaken = Object.create(state);
    overtaken.readDocument = async (...args) => {
      await apply(cluster, 2);
      await pass(cluster);
      return state.readDocument(...args);
    };
    await expect(pass(cluster, overtaken)).rejects.toThrow(Conflict);
    expect((await entryOf(cluster)).value.generation).toBe(2);
  });
});
