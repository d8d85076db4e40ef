import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { buckets } from '@slipway/contracts';
import { createKeyPair } from '@slipway/pki';
import { tryRun, until } from '@slipway/testbed';
import { credsAuthenticator } from 'nats';
import { sourcesOf } from '../changes/edits.fixture';
import { editedSpec, usePreflight } from '../preflight/preflight.fixture';
import { createToken, refused, useReplica } from './access.fixture';
import { ApiTokens, hashOf } from './api-tokens';
import { ROUTES } from './routes.fixture';

const { store, vcenter } = usePreflight();
const replica = useReplica(store);

const create = (body?, as?) => createToken(store, body, as);
const revoke = ({ id }, as?, on = store) => on.call('DELETE', `/v1/tokens/${id}`, undefined, as);
const get = (path, token?) => replica.call('GET', `/v1/${path}`, undefined, token);
const change = ({ token }, fields) =>
  store.state.bucket(buckets.tokens).modify(hashOf(token), (record) => ({ ...record, ...fields }));
afterEach(() => void jest.restoreAllMocks());
const PAST = '2020-01-01T00:00:00.000Z';

describe('the routes', () => {
  it('are all in the table', () => {
    const layers = replica.application.getHttpAdapter().getInstance().router.stack;
    const found = layers.flatMap(({ route }) =>
      Object.keys(route?.methods ?? {}).map((method) => `${method.toUpperCase()} ${route.path}`),
    );
    expect(found.filter((route) => !route.includes(' /careless/')).sort()).toEqual(Object.keys(ROUTES).sort());
  });

  const ROLES = ['viewer', 'operator', 'admin'];
  const byRole = (role, least) => (ROLES.indexOf(role) >= ROLES.indexOf(least) ? 'let in' : 403);
  const known = (body, expected) => ({ make: () => create(body), expected });
  const ended = (end) => ({
    make: () => create({ role: 'admin' }).then(async (made) => (await end(made)) && made),
    expected: () => 401,
  });
  const CALLERS = {
    ...Object.fromEntries(ROLES.map((role) => [role, known({ role }, (least) => byRole(role, least))])),
    'an operator of that cluster': known({ role: 'operator', clusters: ['walk'] }, (least, scope) =>
      scope === 'all' ? 403 : byRole('operator', least),
    ),
    'an admin of other clusters': known({ role: 'admin', clusters: ['wal', 'walk.x'] }, (_, scope) =>
      scope === 'inside' ? 'let in' : 403,
    ),
    'an expired admin': ended((made) => change(made, { expiresAt: PAST })),
    'a revoked admin': ended(revoke),
    'an unknown token': { make: () => ({ token: 'x'.repeat(64) }), expected: () => 401 },
    'no token': { make: () => ({ token: null }), expected: () => 401 },
  };

  it.each(Object.keys(CALLERS))('answer %s, and audit it, as the table says', async (caller) => {
    const { token, id } = await CALLERS[caller].make();
    const [seen, wanted, actions] = [{}, {}, []];
    for (const [route, [least, scope, action]] of Object.entries(ROUTES)) {
      const [method, path] = route.replace(':name', 'walk').replace(/:\w+/g, '1').split(' ');
      const reply =
        path === '/v1/fleet/watch'
          ? { status: (await replica.open(method, path, undefined, token)).destroy().statusCode, body: {} }
          : await replica.call(method, path, /^P/.test(method) ? [] : undefined, token);
      expect([reply.status, reply.body.code]).not.toEqual([404, 'NoSuchRoute']);
      seen[route] = reply.status < 500 && ![401, 403, 429].includes(reply.status) ? 'let in' : reply.status;
      wanted[route] = least === 'anyone' ? 'let in' : CALLERS[caller].expected(least, scope);
      if (action && id) actions.push([action, 'refused', reply.body.code]);
    }
    expect(seen).toEqual(wanted);
    const entries = (await get('audit?limit=50')).body.filter((entry) => entry.token.id === id);
    expect(entries.map(({ action, outcome, detail }) => [action, outcome, detail])).toEqual(actions);
  });

  it('fail safe when a declaration is forgotten', async () => {
    expect(await replica.call('POST', '/careless/undeclared')).toMatchObject(refused(403, 'declares no permission'));
    const { token } = await create({ role: 'admin', clusters: ['a'] });
    expect((await replica.call('POST', '/careless/unscoped', undefined, token)).status).toBe(403);
    expect((await replica.call('POST', '/careless/unscoped')).status).toBe(201);
    expect((await get('audit?limit=1')).body).toMatchObject([{ action: 'POST /careless/unscoped', outcome: 'done' }]);
  });
});

describe('a token', () => {
  it("is by default a viewer's for 30 days, and only its hash is stored", async () => {
    const { token, id, createdAt, expiresAt } = await create();
    expect(Date.parse(expiresAt) - Date.parse(createdAt)).toBe(30 * 86_400_000);
    expect((await get('whoami', token)).body).toMatchObject({ id, role: 'viewer', clusters: null, expiresAt });
    const stored = JSON.stringify([await store.state.bucket(buckets.tokens).list(), await get('tokens')]);
    expect([token, store.token, hashOf(token)].map((text) => stored.includes(text))).toEqual([false, false, true]);
  });

  it('that was stored in format 1 still opens', async () => {
    const credentials = readFileSync(store.environment.SLIPWAY_NATS_CREDS_FILE);
    const nats = await store.connect({
      authenticator: credsAuthenticator(credentials),
      inboxPrefix: 'inbox.spec-store',
    });
    const record = `{"createdAt":"${PAST}","format":1,"name":"admin","role":"admin"}`;
    await nats.jetstream().publish(`$KV.tokens.${hashOf('old')}`, record);
    const { body } = await get('whoami', 'old');
    expect(body).toMatchObject({ role: 'admin', clusters: null, expiresAt: null });
    expect((await revoke(body)).body).toMatchObject({ state: 'revoked', changed: true });
    expect((await revoke(body)).body).toMatchObject({ state: 'revoked', changed: false });
  });

  it.each([{ cluster: ['a'] }, { clusters: [] }, { clusters: ['*'] }, { name: 'a,O=b' }, { secrets: ['a'] }])(
    'is not made from %j',
    async (body) => expect((await store.call('POST', '/v1/tokens', body)).status).toBe(400),
  );

  it('gives, lists and revokes nothing beyond its own reach', async () => {
    const parent = await create({ role: 'admin', clusters: ['p', 'q'], secrets: ['s'], lifetimeSeconds: 3_600 });
    for (const [more, words] of [
      [{ clusters: ['p', 'r'] }, 'clusters other than p, q'],
      [{ role: 'operator', secrets: ['s', 't'] }, 'the secret "t"'],
      [{ lifetimeSeconds: 3_601 }, 'a life past'],
      [{ lifetimeSeconds: null }, 'a life past'],
    ]) {
      expect(await store.call('POST', '/v1/tokens', more, parent.token)).toMatchObject(refused(403, words));
    }
    const child = await create({ role: 'admin' }, parent.token);
    expect(child).toMatchObject({
      clusters: ['p', 'q'],
      secrets: [],
      expiresAt: parent.expiresAt,
      createdBy: parent.id,
    });
    const wider = [await create(), await create({ clusters: ['p', 'r'] })];
    expect((await get('tokens', parent.token)).body.map(({ id }) => id)).toEqual([parent.id, child.id]);
    for (const other of wider) expect((await revoke(other, parent.token)).status).toBe(404);
    expect((await revoke(child, parent.token)).status).toBe(200);
  });

  it('gets no kubeconfig that outlives it', async () => {
    await store.apply('mine');
    const { token, expiresAt } = await create({ role: 'operator', lifetimeSeconds: 600 });
    const { publicKey } = await createKeyPair();
    const { body } = await store.call('POST', '/v1/clusters/mine/credentials', { publicKey }, token);
    expect(Date.parse(new X509Certificate(body.certificate).validTo) / 1e5).toBeCloseTo(Date.parse(expiresAt) / 1e5, 0);
  });

  it.each(['revoked', 'expired'])(
    'loses its watch on another replica when it is %s, and others keep theirs',
    async (how) => {
      const made = await create({ lifetimeSeconds: 60 });
      const watch = (token) => replica.open('GET', '/v1/clusters/mine/watch', undefined, token);
      const [own, other] = await Promise.all([watch(made.token), watch(store.token)]);
      if (how === 'revoked') await revoke(made);
      else {
        const { now } = Date;
        jest.spyOn(Date, 'now').mockImplementation(() => now() + 60_000);
      }
      await store.call('POST', `/v1/clusters/mine/${how === 'revoked' ? 'pause' : 'resume'}`);
      // The first status, and not the change that came after.
      expect(Buffer.concat(await own.toArray()).toString()).toMatch(/^{"event":"status".*\n+$/);
      expect(await get('clusters', made.token)).toMatchObject(refused(401, how));
      expect(other.complete).toBe(false);
      other.destroy();
    },
  );

  it('that is revoked while its body arrives changes nothing', async () => {
    const made = await create({ role: 'admin' });
    const options = { method: 'PUT', ca: store.ca, agent: false, headers: { authorization: `Bearer ${made.token}` } };
    const slow = request(`${replica.environment.SLIPWAY_ADVERTISE_URL}/v1/secrets/late`, options);
    slow.write('{"value":');
    await until(async () => (await get('audit?limit=1')).body[0].target === 'late');
    await revoke(made);
    const [response] = await once(slow.end('"x"}'), 'response');
    expect(response.resume().statusCode).toBe(401);
    expect((await get('secrets')).body.map(({ name }) => name)).toEqual(['vcenter']);
  });
});

describe('a token for named clusters', () => {
  const spec = (name, edit?) => sourcesOf(editedSpec(name, edit));
  const operator = async (clusters, secrets?) => (await create({ role: 'operator', clusters, secrets })).token;
  const backups = (credentialsSecret, encryptionSecret) => (cluster) => {
    const store = { backupStore: 's3://bucket', endpoint: 'https://127.0.0.1:1', credentialsSecret, encryptionSecret };
    cluster.etcdClusters = [{ name: 'main', backups: store }];
  };
  const controller = (credentialsSecret, secretEnv?) => (cluster) =>
    (cluster.machineController = { image: 'registry.test/controller:v1', credentialsSecret, secretEnv });

  it('lists, checks and audits only those', async () => {
    await store.apply('theirs');
    const { token } = await create({ role: 'admin', clusters: ['mine'], secrets: ['vcenter'] });
    expect((await get('clusters', token)).body).toMatchObject([{ name: 'mine' }]);
    expect(await store.call('POST', '/v1/preflight', spec('theirs'), token)).toMatchObject(refused(403, 'only for'));
    expect(vcenter.requests).toEqual([]);
    expect((await store.call('POST', '/v1/preflight', spec('mine'), token)).status).toBe(200);
    const other = await operator(['unmade'], ['vcenter']);
    for (const route of ['PUT ', 'POST /plan', 'POST /backups/list', 'POST /restore']) {
      const [method, path] = route.split(' ');
      const reply = await store.call(method, `/v1/clusters/unmade${path}`, { ...spec('theirs'), from: 'a' }, other);
      expect(reply).toMatchObject(refused(400, 'is for cluster "theirs"'));
    }
    expect(new Set((await get('audit', token)).body.map(({ cluster }) => cluster))).toEqual(new Set(['mine']));
    expect((await get('audit?cluster=theirs', token)).status).toBe(403);
  });

  it.each(
    Object.entries({
      'another login': (cluster) => (cluster.vsphere.credentialsSecret = 'other'),
      'another certificate': (cluster) => (cluster.vsphere.thumbprint = Array(32).fill('ab').join(':')),
      'another CA': (cluster) => (cluster.vsphere.caCertificate = store.ca),
      "the login as a registry's": (cluster) =>
        (cluster.assets = { containerProxy: '127.0.0.1:1', registrySecret: 'vcenter' }),
      "the login as an add-on's": controller('vcenter'),
      'a backup store': backups('s3', 'key'),
    }),
  )('cannot name %s', async (_, edit) => {
    const token = await operator(['mine']);
    vcenter.requests.length = 0;
    for (const [method, path] of [
      ['PUT', 'clusters/mine'],
      ['POST', 'preflight'],
      ['POST', 'clusters/mine/backups/list'],
    ]) {
      expect(await store.call(method, `/v1/${path}`, spec('mine', edit), token)).toMatchObject(refused(403, 'new use'));
    }
    expect(vcenter.requests).toEqual([]);
    expect((await get('clusters/mine')).body.generation).toBe(1);
  });

  it('cannot send the login to another vCenter', async () => {
    const elsewhere = spec('mine', (cluster) => (cluster.vsphere.server = 'other.test'));
    expect((await store.call('POST', '/v1/preflight', elsewhere, await operator(['mine']))).status).toBe(403);
  });

  it('keeps the uses in force, and needs a grant for a new cluster, a new use or one that was taken away', async () => {
    const [plain, granted] = [await operator(['kept']), await operator(['kept'], ['vcenter', 's3', 'key', 'own'])];
    const put = async (token, ...edits) => {
      const body = spec('kept', (...specs) => edits.forEach((edit) => edit(...specs)));
      return (await store.call('PUT', '/v1/clusters/kept', body, token)).status;
    };
    const all = [backups('s3', 'key'), controller('own')];
    const restore = { from: 'a', ...spec('kept', all[0]) };
    expect(await store.call('POST', '/v1/clusters/kept/restore', restore, plain)).toMatchObject(
      refused(403, 'new use'),
    );
    expect([await put(plain, ...all), await put(granted, ...all)]).toEqual([403, 202]);
    expect(await put(plain, ...all, (_, workers) => (workers.minSize = 3))).toBe(202);
    expect(await put(plain, all[0], controller('own', { KEY: 'key' }))).toBe(403);
    expect(await put(plain, all[0])).toBe(202);
    expect((await store.call('POST', '/v1/clusters/kept/rollback', { to: 1 }, plain)).status).toBe(403);
  });
});

it.each([
  { path: '/v1/secrets/a', body: '{"password": "hunter2"', status: 400 },
  { path: '/v1/secrets/a', body: { password: 'hunter2' }, status: 400 },
  { path: '/v1/secrets/a', body: { value: 'hunter2'.repeat(50_000) }, status: 413 },
  { path: '/v1/secrets/a.*', body: { value: 'hunter2' }, status: 400 },
  { path: '/v1/secrets/%zz', body: { value: 'hunter2' }, status: 400 },
  { path: '/v1/nothing', body: {}, status: 404 },
])('answers $status to a bad PUT $path, with a fix and without the value', async ({ path, body, status }) => {
  const reply = await store.call('PUT', path, body);
  expect(reply).toMatchObject({ status, body: { fix: expect.stringMatching(/\w/) } });
  expect(JSON.stringify(reply)).not.toContain('hunter2');
});

it('is managed and audited from the command line', async () => {
  const env = {
    XDG_CONFIG_HOME: store.directory,
    SLIPWAY_SERVER: store.environment.SLIPWAY_ADVERTISE_URL,
    SLIPWAY_CA_FILE: store.environment.SLIPWAY_TLS_CA_FILE,
  };
  const cli = (line, SLIPWAY_TOKEN = store.token) =>
    tryRun(process.execPath, [process.env.SLIPWAY_TEST_CLI ?? 'dist/slipway.js', ...line.split(' ')], {
      env: { ...env, SLIPWAY_TOKEN },
    });

  const plain = await cli('token create');
  expect(plain).toMatchObject({ status: 0, stdout: expect.stringMatching(/^slipway_\w{64}\n$/) });
  const flags = '--name ci --role operator --cluster b,a --cluster mine --secret s --expires never -o json';
  const { token, id } = JSON.parse((await cli(`token create ${flags}`)).stdout);
  expect((await cli('whoami', token)).stdout).toContain('operator of a, b, mine, with the secrets s, with no expiry');
  const twin = await create({ name: 'ci' });
  expect(await cli('token revoke ci')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`${id}, ${twin.id}`),
  });
  await revoke(twin);
  expect((await cli('token revoke ci')).stdout).toBe(`Revoked the token ci (${id}).\n`);
  expect((await cli('token list')).stdout).toMatch(new RegExp(`${id} +ci +operator +a,b,mine +s +revoked +never`));
  expect((await cli('audit --since 1d --limit 1')).stdout).toMatch(
    new RegExp(`^WHEN.*\\n\\S+Z +admin \\(\\w+\\) +127.0.0.1 +token.revoke +- +${id} +done +ci: operator.*\\n$`),
  );
  expect((await cli('token create --cluster=')).status).toBe(2);
});

// Last, since it revokes the installation's own token.
describe('the last admin for all clusters', () => {
  let last;

  it('stays, even when two revoke each other at once', async () => {
    const pair = [await create({ role: 'admin' }), await create({ role: 'admin' })];
    for (const other of (await get('tokens')).body) {
      const isOtherAdmin = other.role === 'admin' && !other.clusters && !pair.some(({ id }) => id === other.id);
      if (isOtherAdmin && other.state === 'active') expect((await revoke(other, pair[0].token)).status).toBe(200);
    }
    // Each has seen the other alive before either goes on.
    const { all } = ApiTokens.prototype;
    let readings = 0;
    jest.spyOn(ApiTokens.prototype, 'all').mockImplementation(async function () {
      const found = await all.call(this);
      const round = Math.ceil(++readings / 2);
      if (round <= 2) await until(() => readings >= round * 2);
      return found;
    });
    const replies = await Promise.all([revoke(pair[0], pair[1].token), revoke(pair[1], pair[0].token, replica)]);
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
    last = pair[replies.findIndex(({ status }) => status === 409)];
    expect(await revoke(last, last.token)).toMatchObject(refused(409, 'last admin'));
  });

  it('is not replaced by the revoked first token, and by a new file only once it has expired', async () => {
    const fresh = 'f'.repeat(40);
    const withFresh = { SLIPWAY_ADMIN_TOKEN_FILE: await store.file(fresh) };
    await store.restart(withFresh);
    expect((await get('whoami', fresh)).status).toBe(401);
    await change(last, { expiresAt: PAST });
    await store.restart();
    expect(await get('whoami')).toMatchObject(refused(401, 'revoked'));
    await store.restart(withFresh);
    expect((await get('whoami', fresh)).body).toMatchObject({ role: 'admin', clusters: null });
  });
});
