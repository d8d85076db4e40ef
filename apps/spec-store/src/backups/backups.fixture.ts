import { afterAll, beforeAll } from '@jest/globals';
import { BackupStore } from '@slipway/backups';
import { buckets, nodeBackupKit, nodeCredentials } from '@slipway/contracts';
import { startS3, until } from '@slipway/testbed';
import { editedSpec, usePreflight } from '../preflight/preflight.fixture';

export const SECRET = 'a long passphrase';
export const soon = () => AbortSignal.timeout(30_000);

export const etcdIs = (status, reason, trouble?) => [
  { type: 'EtcdHealthy', status, reason, message: `${reason}.`, since: new Date().toISOString(), trouble },
];

/** spec-store beside a real S3 server. The tests play rollout and the agents. */
export function useBackups() {
  const { store, preflight } = usePreflight();
  const world: any = {};
  beforeAll(async () => {
    world.s3 = await startS3();
    const { accessKeyId, secretAccessKey } = world.s3;
    await store.call('PUT', '/v1/secrets/s3', { accessKeyId, secretAccessKey });
    await store.call('PUT', '/v1/secrets/key', { value: SECRET });
  }, 300_000);
  afterAll(() => world.s3?.stop());

  const withStore =
    (more = {}, settings = {}) =>
    (spec) => {
      const { endpoint, bucket, ca } = world.s3;
      const backups = { backupStore: `s3://${bucket}/all`, endpoint, credentialsSecret: 's3', encryptionSecret: 'key' };
      Object.assign(spec, { trustedCAs: [ca], etcdClusters: [{ name: 'main', backups: { ...backups, ...settings } }] });
      Object.assign(spec, more);
    };
  const specWith = (name, more?, settings?) => editedSpec(name, withStore(more, settings));
  const headOf = (uid) => store.state.bucket(buckets.specs).read(uid);

  async function running(name, text = specWith(name)) {
    const uid = await store.planned(name, text);
    await store.changePlan(uid, () => ({ conditions: etcdIs(true, 'Met'), etcd: { founder: 'master', steps: [] } }));
    return { uid, master: await store.agent(uid, 'master') };
  }

  async function kitOf(agent) {
    const pieces = [];
    for (let offset = 0, size = 1; offset < size; offset += pieces.at(-1).length) {
      const reply = await agent.ask(nodeBackupKit, { offset });
      pieces.push(Buffer.from(reply.data, 'base64'));
      size = reply.size;
    }
    return JSON.parse(Buffer.concat(pieces).toString());
  }

  async function write(agent, name, overrides = {}) {
    const kit = await kitOf(agent);
    const backup = { ...kit, name, takenAt: new Date().toISOString(), ...overrides };
    return new BackupStore(kit.store).write(backup, [Buffer.from(`snapshot ${name}`)], soon());
  }

  const keysOf = async (agent) => {
    const secrets = ['kubernetes-ca', 'service-account-key', 'encryption-config'];
    return Object.values((await agent.ask(nodeCredentials, { certificates: [], secrets })).secrets);
  };

  /** As rollout does at the start of a restore. */
  async function planFounder(uid, { id, backup }) {
    await store.changePlan(uid, ({ machines }) => ({
      machines: [...machines, { ...machines[0], name: 'founder', address: '192.0.2.103', era: id }],
      restore: { id, backup: backup.name, founder: 'founder', stage: 'Fetching' },
    }));
    return store.agent(uid, 'founder');
  }

  async function destroy(name, uid) {
    await store.call('DELETE', `/v1/clusters/${name}`);
    await store.changePlan(uid, () => ({ state: 'released', machines: [] }));
    await until(async () => (await headOf(uid))?.state === 'purging');
    for (const service of ['rollout', 'renderer']) await store.state.purgeCluster(service, uid);
    await until(async () => !(await headOf(uid)));
  }

  const restore = (name, body, route = 'restore') => store.call('POST', `/v1/clusters/${name}/${route}`, body);
  return {
    ...{ store, preflight, world, withStore, specWith, headOf, running },
    ...{ kitOf, write, keysOf, planFounder, destroy, restore },
  };
}
