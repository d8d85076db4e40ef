import { describe, expect, it, jest } from '@jest/globals';
import { BackupStore, deriveKeys, unseal } from '@slipway/backups';
import { buckets, nodeBackupKit, nodeRestoreKit } from '@slipway/contracts';
import { until } from '@slipway/testbed';
import { specOf } from '../spec-store.fixture';
import { etcdIs, SECRET, soon, useBackups } from './backups.fixture';

jest.setTimeout(60_000);
const { store, preflight, world, withStore, specWith, headOf, running, ...play } = useBackups();
const { kitOf, write, keysOf, planFounder, destroy, restore } = play;

const refused = (status, code, words) => ({ status, body: { code, message: expect.stringContaining(words) } });
const sourcesOf = (text) => [{ name: 'spec.yaml', text }];

async function sealedIn(kit) {
  const { sealKey } = await deriveKeys(SECRET, kit.salt);
  return JSON.parse(unseal(sealKey, Buffer.from(kit.sealed, 'base64')).toString());
}

describe('the kit', () => {
  it("goes only to the control plane, comes in pieces, is the same after a restart, and lacks the user's secret", async () => {
    const fileAssets = [{ name: 'large', path: '/etc/large', content: 'x'.repeat(400_000) }];
    const { uid, master } = await running('kit', specWith('kit', { fileAssets }));
    const kit = await kitOf(master);
    expect(kit).toMatchObject({ cluster: { name: 'kit', uid }, intervalMs: 3_600_000, retentionMs: 2_592_000_000 });
    expect(JSON.stringify(kit)).not.toContain(SECRET);
    expect((await sealedIn(kit)).document.cluster.spec.fileAssets).toMatchObject(fileAssets);
    await expect((await store.agent(uid, 'one')).ask(nodeBackupKit, { offset: 0 })).rejects.toThrow('takes no backups');
    await store.restart();
    expect(await kitOf(master)).toEqual(kit);
  });

  it('names the version that the machine runs, not the one that an upgrade is about to bring', async () => {
    const { master } = await running('old', specWith('old', { kubernetesVersion: 'v1.33.4' }));
    const upgrade = { kubernetesVersion: 'v1.34.3' };
    expect((await store.plan('old', specWith('old', upgrade))).body.notes).toContain(
      'The upgrade waits until a fresh backup is stored in s3://backups/all.',
    );
    const bare = specWith('old', { ...upgrade, etcdClusters: [{ name: 'main' }] });
    expect((await store.plan('old', bare)).body.notes.join()).toContain('No backup is taken before this upgrade');
    expect((await store.apply('old', specWith('old', upgrade))).status).toBe(202);
    expect((await kitOf(master)).kubernetesVersion).toBe('v1.33.4');
  });
});

describe('a backup on demand', () => {
  async function ask(name, uid, query = '') {
    const answer = store.call('POST', `/v1/clusters/${name}/backups${query}`);
    await until(async () => (await headOf(uid)).backupsWanted?.length > 0);
    return { answer, wanted: (await headOf(uid)).backupsWanted[0].name };
  }
  const report = (uid, backups) =>
    store.changePlan(uid, ({ revision }) => ({ backups: { revision, wanted: [], taken: [], ...backups } }));

  it('is answered once it is in the store, also with one member down, and is listed apart from others', async () => {
    const { uid, master } = await running('take');
    await write(master, 'foreign-1', { cluster: { name: 'foreign', uid } });
    await store.changePlan(uid, () => ({ conditions: etcdIs(false, 'WaitingForMembers') }));
    const { answer, wanted } = await ask('take', uid);
    const { takenAt, sizeBytes } = await write(master, wanted);
    await report(uid, { taken: [wanted] });
    const summary = { name: wanted, takenAt, sizeBytes, kubernetesVersion: 'v1.34.3' };
    expect(await answer).toEqual({ status: 201, body: summary });
    expect((await store.call('GET', '/v1/clusters/take/backups')).body).toEqual([summary]);
    const { backupsWanted, recheck } = await headOf(uid);
    expect([backupsWanted, recheck]).toEqual([[], undefined]);
  });

  it('is answered with the cause when it fails', async () => {
    const { uid } = await running('fail');
    const unstored = await ask('fail', uid);
    await report(uid, { taken: [unstored.wanted] });
    expect(await unstored.answer).toMatchObject(refused(409, 'Conflict', 'does not hold it'));

    const failed = await ask('fail', uid);
    const failure = { code: 'BackupStoreFull', message: 'The store is full.', fix: 'Make room.' };
    await report(uid, { failure: { ...failure, name: failed.wanted } });
    expect((await failed.answer).body).toEqual(failure);

    expect(await (await ask('fail', uid, '?timeoutSeconds=1')).answer).toMatchObject(
      refused(409, 'Conflict', 'not stored within 1s'),
    );

    const lost = await ask('fail', uid);
    await store.changePlan(uid, () => ({ conditions: etcdIs(false, 'EtcdNoQuorum', failure) }));
    expect(await lost.answer).toMatchObject(refused(409, 'Conflict', 'etcd is not healthy'));
    expect(await store.call('POST', '/v1/clusters/fail/backups')).toMatchObject(
      refused(409, 'Conflict', 'not healthy'),
    );
  });

  it('needs a store and its secrets', async () => {
    await running('bare', specOf('bare'));
    const take = () => store.call('POST', '/v1/clusters/bare/backups');
    expect(await take()).toMatchObject(refused(409, 'Conflict', 'has no backup store'));
    await store.apply('bare', specWith('bare', {}, { encryptionSecret: 'unset' }));
    expect(await take()).toMatchObject(refused(409, 'SecretMissing', '"unset" is not set'));
  });
});

describe('a restore', () => {
  it('orders nothing for a backup that is missing, foreign, unfit or under another secret', async () => {
    const { uid, master } = await running('picky');
    await write(master, 'newer', { kubernetesVersion: 'v1.35.0' });
    await write(master, 'older', { kubernetesVersion: 'v1.32.9' });
    await write(master, 'theirs', { cluster: { name: 'other', uid } });
    await write((await running('victim')).master, 'relabelled', { cluster: { name: 'picky', uid } });
    await write(master, 'good');
    const before = await headOf(uid);
    for (const [body, expected] of [
      [{ from: 'none' }, refused(404, 'BackupNotFound', 'no backup none')],
      [{ from: '../all/good' }, refused(404, 'BackupNotFound', 'no backup')],
      [{ from: 'newer' }, refused(409, 'BackupUnfit', 'newer minor')],
      [{ from: 'older' }, refused(409, 'BackupUnfit', 'skip a minor')],
      [{ from: 'theirs' }, refused(409, 'BackupUnfit', 'of cluster "other"')],
      [{ from: 'relabelled' }, refused(409, 'BackupUnfit', 'of cluster "victim"')],
      [{ from: 'good', uid: null }, refused(412, 'Stale', 'deleted or created')],
      [{ from: 'good', sources: sourcesOf(specWith('picky')) }, refused(409, 'Conflict', 'exists')],
    ]) {
      expect(await restore('picky', body)).toMatchObject(expected);
    }
    expect(await restore('picky', { from: 'good' }, 'restore/check')).toMatchObject({ status: 200, body: { uid } });
    expect(await headOf(uid)).toEqual(before);

    await store.call('PUT', '/v1/secrets/wrong', { value: 'another' });
    await store.apply('picky', specWith('picky', {}, { encryptionSecret: 'wrong' }));
    expect((await restore('picky', { from: 'good' })).body.code).toBe('BackupSecretWrong');
    expect((await headOf(uid)).restore).toBeUndefined();
  });

  it('of the same cluster lifts a pause, lets only the founder read the backup, and can be called off', async () => {
    const { uid, master } = await running('same');
    const manifest = await write(master, 'same-1');
    const paused = { at: manifest.takenAt, by: 'me' };
    await store.state.bucket(buckets.specs).modify(uid, (head) => ({ ...head, paused }));
    const { status, body: ordered } = await restore('same', { from: 'same-1' });
    const head = await headOf(uid);
    expect([status, head.restore.id, head.recheck, head.paused]).toEqual([202, ordered.id, 1, undefined]);
    expect((await restore('same', { from: 'same-1' })).body.id).toBe(ordered.id);

    const founder = await planFounder(uid, ordered);
    await expect(master.ask(nodeRestoreKit, { restore: ordered.id })).rejects.toThrow('not the founder');
    await expect(founder.ask(nodeRestoreKit, { restore: 'another' })).rejects.toThrow('not the founder');
    const kit = await founder.ask(nodeRestoreKit, { restore: ordered.id });
    const pieces = [];
    for await (const piece of new BackupStore(kit.store).readSnapshot(manifest, kit.dataKey, soon()))
      pieces.push(piece);
    expect([kit.backup, Buffer.concat(pieces).toString()]).toEqual(['same-1', 'snapshot same-1']);

    const cancel = () => store.call('DELETE', '/v1/clusters/same/restore');
    const cancelled = cancel();
    await until(async () => !(await headOf(uid)).restore);
    await store.changePlan(uid, () => ({ restore: undefined }));
    expect(await cancelled).toMatchObject({ status: 200, body: { id: ordered.id } });
    expect(await cancel()).toMatchObject(refused(409, 'Conflict', 'No restore'));

    const { id } = (await restore('same', { from: 'same-1' })).body;
    const progress = { id, backup: 'same-1', founder: 'founder', stage: 'Fetching' };
    await store.changePlan(uid, () => ({ restore: progress }));
    const raced = cancel();
    await until(async () => !(await headOf(uid)).restore);
    await store.changePlan(uid, () => ({ era: id, restore: { ...progress, stage: 'Clearing' } }));
    expect(await raced).toMatchObject(refused(409, 'Conflict', 'cannot be called off'));
  });

  it("of a deleted cluster creates it with the backup's spec and keys, and the order in its first head", async () => {
    const { uid, master } = await running('gone', specWith('gone', { additionalSans: ['api.gone.test'] }));
    const keys = await keysOf(master);
    await write(master, 'gone-1');
    await destroy('gone', uid);
    expect((await store.call('GET', '/v1/clusters/gone/backups')).body).toMatchObject([{ name: 'gone-1' }]);
    const record = JSON.stringify(await store.state.bucket(buckets.deleted).read('gone'));
    expect([SECRET, world.s3.secretAccessKey].filter((secret) => record.includes(secret))).toEqual([]);

    const { body: ordered } = await restore('gone', { from: 'gone-1' });
    expect(ordered).toMatchObject({ created: true, generation: 1 });
    expect((await headOf(ordered.uid)).restore).toMatchObject({ id: ordered.id, backup: 'gone-1' });
    expect((await store.call('GET', '/v1/clusters/gone/revisions/1')).body.spec).toContain('api.gone.test');
    expect(await store.call('DELETE', '/v1/clusters/gone/restore')).toMatchObject(
      refused(409, 'Conflict', 'no data of its own'),
    );
    await store.planned('gone', specWith('gone', { additionalSans: ['api.gone.test'] }));
    expect(await keysOf(await planFounder(ordered.uid, ordered))).toEqual(keys);
    await destroy('gone', ordered.uid);
    expect(await store.state.holdsCluster('spec-store', ordered.uid)).toBe(false);
  });

  it('on an installation that never knew the cluster takes a spec, which must fit and pass admission', async () => {
    const { uid, master } = await running('moved');
    await write(master, 'moved-1');
    await destroy('moved', uid);
    await store.state.bucket(buckets.deleted).purge('moved');
    await running('neighbour');
    const from = 'moved-1';
    const given = (more?) => ({ from, sources: sourcesOf(specWith('moved', more)) });
    expect(await restore('moved', { from })).toMatchObject(refused(404, 'NotFound', 'no cluster "moved"'));
    expect((await restore('moved', given(), 'backups/list')).body).toMatchObject([{ name: from }]);
    for (const field of ['podCIDR', 'serviceClusterIPRange']) {
      expect(await restore('moved', given({ [field]: '10.8.0.0/16' }))).toMatchObject(
        refused(409, 'BackupUnfit', field),
      );
    }
    const api = { virtualIP: /virtualIP: (\S+)/.exec(specOf('neighbour'))[1] };
    for (const route of ['restore/check', 'restore']) {
      expect(await restore('moved', given({ api }), route)).toMatchObject(refused(422, 'InvalidSpec', 'neighbour'));
    }
    expect((await store.call('GET', '/v1/clusters/moved')).status).toBe(404);
    expect(await restore('moved', given())).toMatchObject({ status: 202, body: { created: true } });
  });

  it('that is ordered again gets a new founder when the first is in trouble', async () => {
    const { uid, master } = await running('stuck');
    await write(master, 'stuck-1');
    const { body: ordered } = await restore('stuck', { from: 'stuck-1' });
    expect(await kitOf(master)).toMatchObject({ keep: 'stuck-1' });
    await planFounder(uid, ordered);
    const orderWith = async (change) => {
      await store.changePlan(uid, ({ machines }) => ({ machines: machines.map((one) => ({ ...one, ...change })) }));
      return (await restore('stuck', { from: 'stuck-1' })).body.id;
    };
    expect(await orderWith({ stage: 'Joining' })).toBe(ordered.id);
    expect(await orderWith({ trouble: { code: 'RestoreDiskFull', message: 'Full.', fix: 'Enlarge it.' } })).not.toBe(
      ordered.id,
    );
  });

  it('holds back an upgrade until it is done', async () => {
    const { uid, master } = await running('held');
    await write(master, 'held-1');
    const { body: ordered } = await restore('held', { from: 'held-1' });
    const upgrade = () => store.apply('held', specWith('held', { kubernetesVersion: 'v1.35.0' }));
    expect((await upgrade()).body.problems).toMatchObject([{ code: 'RestoreUnfinished' }]);
    await planFounder(uid, ordered);
    expect((await upgrade()).body.problems).toMatchObject([{ code: 'RestoreUnfinished' }]);
    await store.changePlan(uid, (plan) => ({ restore: { ...plan.restore, stage: 'Done' } }));
    expect((await upgrade()).status).toBe(202);
  });

  it("of a cluster that was applied again gives the backup's shared keys to the new era alone", async () => {
    const first = await running('again');
    const [oldCa, ...oldShared] = await keysOf(first.master);
    await write(first.master, 'again-1');
    await destroy('again', first.uid);
    const { uid, master } = await running('again');
    const own = await keysOf(master);
    expect(own.filter((key) => [oldCa, ...oldShared].includes(key))).toEqual([]);

    const founder = await planFounder(uid, (await restore('again', { from: 'again-1' })).body);
    expect(await keysOf(founder)).toEqual([own[0], ...oldShared]);
    expect(await keysOf(master)).toEqual(own);
    const { keys } = await sealedIn(await kitOf(founder));
    expect([keys.authorities.kubernetes.certificate, keys.serviceAccountKey]).toEqual([own[0], oldShared[0]]);
    expect((await sealedIn(await kitOf(master))).keys.serviceAccountKey).toBe(own[1]);
  });
});

it('has preflight try the store', async () => {
  expect((await preflight(withStore(), 'flight')).outcomes('backup-store')).toEqual(['passed']);
  await store.call('PUT', '/v1/secrets/stale', { accessKeyId: world.s3.accessKeyId, secretAccessKey: 'never-shown' });
  const { failures } = await preflight(withStore({}, { credentialsSecret: 'stale' }), 'flight');
  expect(failures).toMatchObject([{ code: 'BackupLoginRefused', path: 'spec.etcdClusters[0].backups' }]);
  expect(JSON.stringify(failures)).not.toContain('never-shown');
});
