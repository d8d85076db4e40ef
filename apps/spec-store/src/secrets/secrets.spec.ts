import { randomBytes, X509Certificate } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { addonCertificate, buckets, rolloutCertificate, vcenterLogin } from '@slipway/contracts';
import { createKeyPair } from '@slipway/pki';
import { KEY_CHECK, listKeyHolders } from '@slipway/runtime';
import { until } from '@slipway/testbed';
import { credsAuthenticator } from 'nats';
import { useInstallation } from '../spec-store.fixture';
import { seal, unseal } from './seal';

const store = useInstallation();
const { publicKey } = createKeyPair();

it('gives vsphere-iso the login that the spec names, and keeps none of it readable on disk', async () => {
  const cluster = (await store.apply('login')).body.uid;
  await expect(store.ask(vcenterLogin, { cluster })).rejects.toThrow('slipway secret set vcenter');

  const login = { username: 'slipway@vsphere.test', password: 'p<&>"$é\nplain-to-see' };
  await store.call('PUT', '/v1/secrets/vcenter', login);
  expect(await store.ask(vcenterLogin, { cluster })).toEqual(login);
  expect((await store.call('GET', '/v1/secrets')).body).toEqual([{ name: 'vcenter', keys: ['username', 'password'] }]);

  const stored = [join(store.directory, 'nats/jetstream'), store.environment.SLIPWAY_KEY_COPY_DIR]
    .flatMap((directory) => readdirSync(directory, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join('');
  expect(stored).toContain('named.vcenter');
  expect(stored).not.toMatch(/plain-to-see|PRIVATE KEY/);
});

it('lists a damaged secret beside the others, until it is set again', async () => {
  const secrets = store.state.bucket(buckets.secrets);
  await secrets.write('named.broken', await secrets.read('named.vcenter'), undefined);
  const list = async () => (await store.call('GET', '/v1/secrets')).body;
  expect(await list()).toMatchObject([{ name: 'broken', keys: [], damaged: true }, { name: 'vcenter' }]);
  await store.call('PUT', '/v1/secrets/broken', { value: 'mended' });
  expect((await list())[0]).toEqual({ name: 'broken', keys: ['value'] });
});

it('makes only addon-deployer an admin', async () => {
  const cluster = (await store.apply('services')).body.uid;
  const subjectOf = async (request) =>
    new X509Certificate((await store.ask(request, { cluster, publicKey })).certificate).subject;
  expect(await subjectOf(rolloutCertificate)).toBe('CN=slipway:rollout');
  expect(await subjectOf(addonCertificate)).toBe('O=system:masters\nCN=slipway:addon-deployer');
});

const copyOf = (cluster) => join(store.environment.SLIPWAY_KEY_COPY_DIR, `${cluster}.json`);
const caOf = async (cluster) => (await store.ask(rolloutCertificate, { cluster, publicKey })).ca;

async function stop() {
  await store.service.stop();
  store.service = undefined;
}

it('falls back to the copy of lost keys, puts them back, and never makes new ones', async () => {
  const secrets = store.state.bucket(buckets.secrets);
  const cluster = (await store.apply('lost')).body.uid;
  const ca = await caOf(cluster);
  await stop();
  await secrets.purge(cluster);
  await store.restart();
  expect(await caOf(cluster)).toBe(ca);
  await until(() => secrets.read(cluster));

  await stop();
  await secrets.purge(cluster);
  rmSync(copyOf(cluster));
  await store.restart();
  await store.apply('lost');
  await expect(caOf(cluster)).rejects.toThrow('keys are missing');
});

it("completes a replica's copies, and drops only those of a cluster that is known to be deleted", async () => {
  const uids = [];
  for (const name of ['vanished', 'missed', 'mangled']) uids.push((await store.apply(name)).body.uid);
  const [vanished, missed, mangled] = uids;
  const deleted = await store.planned('deleted');
  const [ofDeleted, ofMissed, ofMangled] = [deleted, missed, mangled].map((uid) => readFileSync(copyOf(uid), 'utf8'));
  await store.call('DELETE', '/v1/clusters/deleted');
  await store.changePlan(deleted, () => ({ state: 'released', machines: [] }));
  await until(async () => (await store.state.bucket(buckets.specs).read(deleted)).state === 'purging');
  for (const service of ['rollout', 'renderer']) await store.state.purgeCluster(service, deleted);
  await until(async () => !(await store.state.holdsCluster('spec-store', deleted)));

  // As another replica would find its directory, with a store that has lost one cluster.
  await stop();
  await store.state.purgeCluster('spec-store', vanished);
  writeFileSync(copyOf(deleted), ofDeleted);
  writeFileSync(copyOf(mangled), '{');
  rmSync(copyOf(missed));
  await store.restart();
  await until(async () => (await listKeyHolders(store.state)).some(({ settledOn }) => settledOn));
  expect([deleted, vanished].map((uid) => existsSync(copyOf(uid)))).toEqual([false, true]);
  expect([missed, mangled].map((uid) => JSON.parse(readFileSync(copyOf(uid), 'utf8')))).toEqual(
    [ofMissed, ofMangled].map((text) => JSON.parse(text)),
  );
});

it('does not start with another master key, and changes nothing, even if the store has lost its check', async () => {
  const credentials = readFileSync(store.broker.settingsFor('admin').SLIPWAY_NATS_CREDS_FILE);
  const manager = await (await store.connect({ authenticator: credsAuthenticator(credentials) })).jetstreamManager();
  const directory = store.environment.SLIPWAY_KEY_COPY_DIR;
  const everything = async () => ({
    streams: (await manager.streams.list().next()).map(({ config, state }) => [config.name, state.last_seq]),
    copies: readdirSync(directory).map((file) => [file, readFileSync(join(directory, file), 'utf8')]),
  });
  const wrong = {
    SLIPWAY_MASTER_KEY_FILE: await store.file(randomBytes(32).toString('base64')),
    SLIPWAY_AGENT_FILE: await store.file('// an agent that is not stored yet'),
  };
  await stop();
  for (const lost of ['nothing', KEY_CHECK]) {
    await store.state.bucket(buckets.secrets).purge(lost);
    const before = await everything();
    await expect(store.restart(wrong)).rejects.toThrow('Start with the key');
    expect(await everything()).toEqual(before);
  }
  await store.restart();
});

it('opens a sealed value only under its own name', () => {
  const key = randomBytes(32);
  expect(unseal(key, 'a', seal(key, 'a', { x: 1 }))).toEqual({ x: 1 });
  expect(() => unseal(key, 'b', seal(key, 'a', { x: 1 }))).toThrow('unable to authenticate');
});
