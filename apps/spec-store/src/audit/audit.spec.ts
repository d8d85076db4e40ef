import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { createUser } from '@nats-io/jwt';
import { blobStores, buckets, enrolmentToken, vcenterLogin } from '@slipway/contracts';
import { createKeyPair } from '@slipway/pki';
import { Bucket } from '@slipway/runtime';
import { until } from '@slipway/testbed';
import fc from 'fast-check';
import { credsAuthenticator } from 'nats';
import { createToken } from '../access/access.fixture';
import { addon, object, sourcesOf } from '../changes/edits.fixture';
import { editedSpec, usePreflight } from '../preflight/preflight.fixture';
import { DAY_MS, dayOf, newKey, periodsBefore } from './audit-keys';
import { AuditLog } from './audit-log';

const { store } = usePreflight();
const audit = async (query) => (await store.call('GET', `/v1/audit?${query}`)).body;
afterEach(() => void jest.restoreAllMocks());

describe('the audit log', () => {
  it('says who did what to a cluster, from where and with what outcome, also after it has gone', async () => {
    const ops = await createToken(store, { name: 'ops', role: 'operator' });
    const viewer = await createToken(store, { name: 'guest' });
    const { publicKey } = await createKeyPair();
    const body = sourcesOf(editedSpec('a.b'));
    await store.call('POST', '/v1/preflight', body, ops.token);
    const { uid } = (await store.call('PUT', '/v1/clusters/a.b', body, ops.token)).body;
    await store.call('PUT', '/v1/clusters/a.b', sourcesOf('kind: x'), ops.token);
    const { expiresAt } = (await store.call('POST', '/v1/clusters/a.b/credentials', { publicKey }, ops.token)).body;
    await store.call('POST', '/v1/clusters/a.b/machines/m1/replace', undefined, viewer.token);
    await store.call('DELETE', '/v1/clusters/a.b', undefined, ops.token);
    await store.state.purgeCluster('spec-store', uid);
    await store.restart();

    const entries = await audit('cluster=a.b');
    expect(entries.map(({ token, action, outcome, detail }) => [token.name, action, outcome, detail])).toEqual([
      ['ops', 'preflight', 'done', undefined],
      ['ops', 'apply', 'done', 'revision 1'],
      ['ops', 'apply', 'refused', 'InvalidSpec'],
      ['ops', 'kubeconfig', 'done', `slipway:user:ops until ${expiresAt}`],
      ['guest', 'replace', 'refused', 'Forbidden'],
      ['ops', 'delete', 'done', `UID ${uid}`],
    ]);
    expect(entries[4]).toMatchObject({ token: { id: viewer.id, role: 'viewer' }, from: '127.0.0.1', target: 'm1' });
    expect(await audit('limit=6')).toEqual(entries);
    expect((await audit('')).filter(({ outcome }) => outcome === 'unknown')).toEqual([]);
  });

  it('lets nothing change without an entry, and keeps the intent when the outcome is lost', async () => {
    await store.restart({ SLIPWAY_LOG_LEVEL: 'silent' });
    const set = async (name) => (await store.call('PUT', `/v1/secrets/${name}`, { value: 'x' })).status;
    jest.spyOn(AuditLog.prototype, 'add').mockRejectedValueOnce(new Error('no room'));
    jest.spyOn(AuditLog.prototype, 'replace').mockRejectedValueOnce(new Error('gone'));
    expect([await set('first'), await set('second')]).toEqual([500, 200]);
    expect((await store.call('GET', '/v1/secrets')).body.map(({ name }) => name)).toEqual(['second', 'vcenter']);
    expect(await audit('limit=1')).toMatchObject([{ action: 'secret.set', target: 'second', outcome: 'unknown' }]);
  });

  it("stores 200 of a token's refusals and no more, and still stores another's", async () => {
    const [noisy, quiet] = [await createToken(store, { name: 'noisy' }), await createToken(store, { name: 'quiet' })];
    const refuse = async ({ token }) => (await store.call('DELETE', '/v1/clusters/capped', undefined, token)).status;
    // The allowance grows with time, so the clock stands still.
    jest.spyOn(performance, 'now').mockReturnValue(performance.now());
    for (let round = 0; round < 7; round++) {
      expect(new Set(await Promise.all(Array.from({ length: 30 }, () => refuse(noisy))))).toEqual(new Set([403]));
    }
    await refuse(quiet);
    const names = (await audit('cluster=capped&limit=1000')).map(({ token }) => token.name);
    expect(names).toEqual([...Array(200).fill('noisy'), 'quiet']);
  });

  it('opens only the entries that it returns, and drops those past the retention', async () => {
    const stored = store.state.bucket(buckets.audit);
    const ago = (days) => new Date(Date.now() - days * DAY_MS).toISOString();
    const token = { id: 'a', name: 'a', role: 'admin' };
    for (const days of [800, 399, 40, 12, 9, 8, 7]) {
      const entry = { at: ago(days), token, from: '', action: String(days), cluster: 'old', outcome: 'done' } as const;
      await stored.write(newKey(entry), entry, undefined);
    }
    const ages = async (query) => (await audit(`cluster=old&${query}`)).map(({ action }) => Number(action));
    expect(await ages('')).toEqual([399, 40, 12, 9, 8, 7]);
    expect(await ages(`since=${ago(12.01)}&until=${ago(7.99)}`)).toEqual([12, 9, 8]);

    const [reads, listings] = [jest.spyOn(Bucket.prototype, 'get'), jest.spyOn(Bucket.prototype, 'keys')];
    expect(await ages('limit=2')).toEqual([8, 7]);
    expect(reads.mock.calls.filter(([key]) => /^\d{4}\./.test(key))).toHaveLength(2);
    expect(listings.mock.calls.flat()).not.toContain(dayOf(Date.parse(ago(12))));

    await store.restart({ SLIPWAY_AUDIT_DAYS: '10' });
    await until(async () => (await stored.keys()).filter((key) => key.includes('.old.')).length === 3);
    expect(await ages('')).toEqual([9, 8, 7]);
  });

  it('removes every day before the one that is kept, and no other', () => {
    const moment = fc.integer({ min: Date.UTC(2020, 0), max: Date.UTC(2040, 0) });
    const property = fc.property(moment, fc.integer({ min: -400, max: 400 }), (keptMs, days) => {
      fc.pre(keptMs + days * DAY_MS >= Date.UTC(2020, 0));
      const key = `${dayOf(keptMs + days * DAY_MS)}.`;
      expect(periodsBefore(keptMs).some((period) => key.startsWith(`${period}.`))).toBe(days < 0);
    });
    fc.assert(property, { seed: 6, numRuns: 500, examples: [-1, 0].map((days) => [Date.UTC(2027, 0), days]) });
  });
});

it('lets no secret into the log, an answer, the audit log or a stored record', async () => {
  const MARK = 'Zq7Xk2Vw9Jp4';
  const logged = [];
  jest.spyOn(process.stdout, 'write').mockImplementation((line) => logged.push(String(line)) > 0);
  await store.restart({ SLIPWAY_LOG_LEVEL: 'debug' });
  const s3 = createServer((_, response) => response.writeHead(403).end('<Error><Code>AccessDenied</Code></Error>'));
  await once(s3.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(s3.address() as any).port}`;

  const { token } = await createToken(store, { role: 'admin' });
  const answers = [];
  async function call(status, method, path, body?, as = token, headers?) {
    answers.push(await store.call(method, `/v1/${path}`, body, as, headers));
    expect([method, path, answers.at(-1).status]).toEqual([method, path, status]);
  }

  await call(200, 'PUT', 'secrets/vcenter', { username: 'u', password: `${MARK}-vcenter` });
  await call(200, 'PUT', 'secrets/registry', { username: 'u', password: `${MARK}-registry` });
  await call(200, 'PUT', 'secrets/s3', { accessKeyId: 'id', secretAccessKey: `${MARK}-s3` });
  await call(200, 'PUT', 'secrets/key', { value: `${MARK}-key` });
  for (const body of [
    MARK,
    `{"value": ${MARK}}`,
    `{"value": "${MARK}"`,
    `"${MARK}"`,
    [MARK],
    { [MARK]: '' },
    { value: 'x', [MARK]: '' },
    { value: { [MARK]: MARK } },
    { username: MARK, value: MARK },
  ]) {
    await call(400, 'PUT', 'secrets/bad', body);
    await call(400, 'POST', 'tokens', body);
  }
  await call(400, 'PUT', `secrets/${MARK}`, { value: 'x' });
  await call(400, 'PUT', `secrets/${MARK}%zz`, { value: 'x' });
  await call(400, 'DELETE', `tokens/${token}`);
  await call(400, 'DELETE', `tokens/${store.token}`);
  await call(400, 'DELETE', `clusters/${token}`);
  await call(404, 'GET', `nothing/${token}?token=${token}`);
  await call(400, 'GET', `audit?${token}`);
  await call(401, 'GET', 'whoami', undefined, MARK);
  await call(401, 'GET', 'whoami', undefined, null, { authorization: `Basic ${token}` });

  const backups = {
    backupStore: 's3://bucket',
    endpoint: `http://${host}`,
    credentialsSecret: 's3',
    encryptionSecret: 'key',
  };
  const spec = (more?) =>
    editedSpec('quiet', (cluster) => {
      cluster.assets = { containerProxy: host, registrySecret: 'registry' };
      cluster.etcdClusters = [{ name: 'main', backups }];
      cluster.machineController = { image: 'registry.test/controller:v1', credentialsSecret: 'vcenter' };
      more?.(cluster);
    });
  await call(200, 'POST', 'preflight', sourcesOf(spec()));
  await call(200, 'POST', 'clusters/quiet/plan', sourcesOf(spec()));
  for (const paste of [
    (cluster) => (cluster.vsphere.password = MARK),
    (cluster) => (cluster.vsphere.credentialsSecret = MARK),
    (cluster) => (cluster.vsphere.credentialsSecret = { password: MARK }),
    (cluster) => (cluster.vsphere.server = `https://u:${MARK}@vcsa.test`),
    (cluster) => (cluster.assets.containerProxy = `u:${MARK}@${host}`),
    (cluster) => (cluster.assets.fileRepository = `https://u:${MARK}@${host}`),
    (cluster) => (cluster.etcdClusters[0].backups = { ...backups, endpoint: `https://u:${MARK}@${host}` }),
  ]) {
    await call(422, 'PUT', 'clusters/quiet', sourcesOf(spec(paste)));
  }
  await call(422, 'PUT', 'clusters/quiet', sourcesOf(`username: u\npassword: ${MARK}\n`));

  const cluster = await store.planned('quiet', spec());
  const inline = (cluster) => (cluster.addons = [addon('a', object('Secret', 's', { stringData: { k: MARK } }))]);
  await call(200, 'POST', 'clusters/quiet/plan', sourcesOf(spec(inline)));
  expect((await store.ask(vcenterLogin, { cluster })).password).toContain(MARK);
  const iso = (await store.ask(enrolmentToken, { cluster, machine: 'one' })).token;
  for (const status of [200, 403])
    await call(status, 'POST', 'enrol', { token: iso, publicKey: createUser().getPublicKey() });
  await call(201, 'POST', 'clusters/quiet/credentials', { publicKey: (await createKeyPair()).publicKey });
  await call(400, 'POST', 'clusters/quiet/credentials', { publicKey: MARK });
  answers.push(await store.call('GET', '/v1/clusters/quiet/backups'));
  s3.close();
  for (const path of ['secrets', 'tokens', 'clusters/quiet', 'clusters/quiet/revisions/1', 'audit?limit=1000']) {
    await call(200, 'GET', path);
  }
  // A fault, whose error goes to the log whole.
  await store.state.bucket(buckets.secrets).modify('named.key', (sealed) => ({ ...sealed, iv: 'AAAA' }));
  answers.push(await store.call('GET', '/v1/clusters/quiet/support-bundle'));
  expect(answers.at(-1).status).toBe(500);

  const credentials = readFileSync(store.environment.SLIPWAY_NATS_CREDS_FILE);
  const nats = await store.connect({ authenticator: credsAuthenticator(credentials), inboxPrefix: 'inbox.spec-store' });
  const { streams } = await nats.jetstreamManager();
  const stored = await Promise.all(Object.values(buckets).map((bucket) => store.state.bucket(bucket).list()));
  for (const { name } of [blobStores.revisions, blobStores.artifacts]) {
    for (const last_by_subj of Object.keys(
      (await streams.info(`OBJ_${name}`, { subjects_filter: '>' })).state.subjects,
    )) {
      stored.push((await streams.getMessage(`OBJ_${name}`, { last_by_subj })).string());
    }
  }

  const texts = [...logged, ...[...answers, ...stored.flat()].map((value) => JSON.stringify(value))];
  const holding = (words) => texts.filter((text) => text.includes(words));
  // The search sees the log, the audit log, plans and stored specs.
  expect(logged.join()).toContain('"action":"secret.set"');
  expect(['"addon":"a"', 'appliedBy', '"kubeconfig"'].filter((words) => holding(words).length === 0)).toEqual([]);
  const encoded = [MARK, `u:${MARK}-`].map((text) => Buffer.from(text).toString('base64'));
  expect([MARK, ...encoded, token, store.token, iso].flatMap(holding)).toEqual([]);
});
