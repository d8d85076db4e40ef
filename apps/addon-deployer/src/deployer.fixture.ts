import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { request } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { readFileSync } from 'node:fs';
import { digestOf } from '@slipway/cluster-model';
import { addonCertificate, addonDryRun, buckets, documents, openEnvelope } from '@slipway/contracts';
import { KubeClient, refOf } from '@slipway/kube';
import { signCertificate } from '@slipway/pki';
import { createBrokerKeys, launchBroker, startService } from '@slipway/runtime';
import { natsServer, startApiServer, until } from '@slipway/testbed';
import { connect, credsAuthenticator } from 'nats';
import { addonDeployer } from './addon-deployer.module';

/** A real API server and nats-server. The tests play rollout, spec-store and Kubernetes' controllers. */
export async function startWorld() {
  const directory = await mkdtemp(join(tmpdir(), 'slipway-addons-'));
  const [api, binary, keys] = await Promise.all([startApiServer(), natsServer(), createBrokerKeys()]);
  const broker = await launchBroker({ binary, directory, keys, host: '127.0.0.1', port: 0 });
  const state = await broker.openState();
  const issuer = await answerCertificates(broker, api);
  const kube = new KubeClient({
    servers: [api.url],
    ca: api.ca,
    certificate: api.clientCertificate,
    key: api.clientKey,
  });
  const call = { signal: new AbortController().signal };
  const replicas = [];
  const clusters = [];

  const get = (object) => kube.get(refOf(object), call);
  const send = (method, path, body) =>
    new Promise<string>((resolve, reject) => {
      const headers = { 'content-type': 'application/merge-patch+json' };
      const options = { method, headers, agent: false, ca: api.ca, cert: api.clientCertificate, key: api.clientKey };
      request(api.url + path, options, async (response) => {
        const answer = await text(response);
        if (response.statusCode === 200) resolve(answer);
        else reject(new Error(answer));
      })
        .on('error', reject)
        .end(JSON.stringify(body));
    });

  return {
    api,
    get,
    list: (query) => kube.list(query, call),
    apply: (object, fieldManager = 'someone') => kube.apply(object, { ...call, fieldManager, force: true }),
    patch: (object, patch) => kube.patch(refOf(object), patch, call),
    delete: async (object) => kube.delete(refOf(object), { ...call, uid: (await get(object)).metadata.uid }),

    async setStatus(object, status) {
      await until(() => get(object));
      const { plural, namespaced } = await kube.discover(object, call);
      const root = object.apiVersion === 'v1' ? 'api' : 'apis';
      const scope = namespaced ? `/namespaces/${object.metadata.namespace ?? 'default'}` : '';
      const path = `/${root}/${object.apiVersion}${scope}/${plural}/${object.metadata.name}/status`;
      await send('PATCH', path, { status });
    },

    /** How many applies of that resource the API server has seen. */
    async countApplies(resource, { dryRun }) {
      return (await send('GET', '/metrics', undefined))
        .split('\n')
        .filter((line) => line.startsWith('apiserver_request_total{') && line.includes('verb="APPLY"'))
        .filter((line) => line.includes(`resource="${resource}"`) && line.includes(`dry_run="${dryRun ? 'All' : ''}"`))
        .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    },

    async startReplica(driftSeconds = 3_600) {
      const settings = { SLIPWAY_LOG_LEVEL: 'silent', SLIPWAY_ADDON_DRIFT_SECONDS: String(driftSeconds) };
      replicas.push(await startService(addonDeployer, { ...broker.settingsFor('addon-deployer'), ...settings }));
    },
    stopReplicas: () => Promise.all(replicas.splice(0).map((replica) => replica.stop())),

    async createCluster() {
      const cluster = playRollout(state, api, issuer);
      clusters.push(cluster);
      await cluster.setHead('active');
      return cluster;
    },
    retireClusters: () => Promise.all(clusters.splice(0).map((cluster) => cluster.setHead('purging'))),

    async stop() {
      kube.close();
      await issuer.close();
      await Promise.all([broker.stop(), api.stop()]);
      await rm(directory, { recursive: true, force: true });
    },
  };
}

async function answerCertificates(broker, api) {
  const { SLIPWAY_NATS_URL: servers, SLIPWAY_NATS_CREDS_FILE: file } = broker.settingsFor('spec-store');
  const connection = await connect({
    servers,
    authenticator: credsAuthenticator(readFileSync(file)),
    inboxPrefix: 'inbox.spec-store',
  });
  const subject = { commonName: 'slipway:addon-deployer', organizations: ['system:masters'], usages: ['client'] };
  connection.subscribe(addonCertificate.subject, {
    callback: async (_, message) => {
      const authority = { certificate: api.ca, privateKey: api.caKey };
      const signed = await signCertificate(authority, message.json().publicKey, subject, 3_600_000);
      message.respond(JSON.stringify({ outcome: 'ok', value: { ca: api.ca, ...signed } }));
    },
  });
  await connection.flush();
  return connection;
}

function playRollout(state, api, specStore) {
  const uid = randomUUID();
  const revision = digestOf('revision');
  const head = { name: 'test', generation: 1, revision, createdAt: new Date().toISOString() };
  const entry = () => state.bucket(buckets.addons).get(uid);
  let admission;

  /** Waits until the record answers the last admission and passes the check, which gets the states by name. */
  async function reached(check) {
    const statesOf = ({ addons }) => Object.fromEntries(addons.map((addon) => [addon.name, addon]));
    const passes = (record) => record?.admission === digestOf(admission) && check(statesOf(record));
    return statesOf(await until(async () => (await entry())?.value, passes));
  }
  const ready = () => reached((states) => Object.values<any>(states).every((addon) => addon.state === 'Ready'));

  const admit = async (addons, rest = {}) => {
    const set = await state.putDocument(documents.addonSet, uid, { addons });
    const generation = (admission?.generation ?? 0) + (admission?.set === set ? 0 : 1);
    admission = { generation, set, apiServers: [api.url], nodes: [], ...rest };
    const plan = { generation, revision, state: 'active', machines: [], etcd: { steps: [] }, conditions: [] };
    await state.bucket(buckets.plans).modify(uid, () => ({ ...plan, addons: admission }));
  };
  return {
    entry,
    /** Calls back with the record after each write to it. */
    watch: (onRecord, signal) =>
      state.bucket(buckets.addons).watch(uid, async () => onRecord((await entry())?.value), signal),
    async dryRun(leaving = [], namesakes = []) {
      const body = JSON.stringify({ cluster: uid, leaving, namesakes });
      return openEnvelope(
        addonDryRun,
        (await specStore.request(addonDryRun.subject, body, { timeout: 30_000 })).json(),
      );
    },
    until: reached,
    ready,
    admit,
    deploy: async (addons, rest = {}) => (await admit(addons, rest), ready()),
    setHead: (headState) => state.bucket(buckets.specs).modify(uid, () => ({ ...head, state: headState })),
  };
}
