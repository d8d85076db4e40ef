import { randomUUID } from 'node:crypto';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { buckets } from '@slipway/contracts';
import { until } from '@slipway/testbed';
import { addDisk, cloneVm, destroyVm, findByPath, reconfigureVm, runTask, setPower } from '@slipway/vsphere';
import { useWorld } from './world.fixture';

const world = useWorld();
const find = (path) => findByPath(world.admin, `DC0/${path}`);
const restart = () => world.stopReplicas().then(() => world.startReplica());

async function cloneByHand(name, { folder = 'vm', extraConfig = {} } = {}) {
  const [template, parent, pool, datastore] = await Promise.all(
    ['vm/debian', folder, 'host/DC0_C0/Resources', 'datastore/LocalDS_0'].map(find),
  );
  const request = { template, name, folder: parent, pool, datastore, extraConfig };
  return cloneVm(world.admin, { ...request, instanceUuid: randomUUID(), annotation: '', deviceChange: [] });
}

async function attachDisk(name, fileName) {
  const { ref, config } = await world.vm(name);
  const change = addDisk(0, { controllerKey: config.devices.disks[0].controllerKey, unit: 5 }, 2 ** 20);
  change.device.backing.fileName = fileName;
  await reconfigureVm(world.admin, ref, undefined, { deviceChange: [change] });
}

async function destroyByHand(name) {
  const { ref } = await world.vm(name);
  await setPower(world.admin, ref, 'poweredOff');
  await destroyVm(world.admin, ref);
}

describe("someone else's VM", () => {
  it.each([
    ['no marker', {}],
    ["another cluster's marker", { 'slipway.owner': `${randomUUID()}/worker-1` }],
  ])('of the same name, with %s, is neither adopted nor destroyed', async (_, extraConfig) => {
    await cloneByHand('worker-1', { extraConfig });
    const before = [await world.vm('worker-1'), await world.vcenter.listDatastoreFiles()];
    const cluster = await world.cluster();
    await cluster.add('worker-1');
    expect(await cluster.trouble('worker-1')).toMatchObject({ code: 'VmNameTaken' });
    await cluster.delete();
    expect([await world.vm('worker-1'), await world.vcenter.listDatastoreFiles()]).toEqual(before);
  });

  it('that is a copy of ours, marker and all, survives, and so does the folder that holds it', async () => {
    const cluster = await world.cluster(({ spec }) => (spec.vsphere.folder = 'test'));
    await cluster.run('worker-1');
    await cloneByHand('backup', { folder: 'vm/test', extraConfig: { 'slipway.owner': `${cluster.uid}/worker-1` } });
    await cluster.delete();
    expect(await world.vmNames()).toEqual(['backup']);
    expect(await find('vm/test/backup')).toBeDefined();
  });
});

describe("someone else's disk", () => {
  it.each(['volumes/data.vmdk', 'worker-1/data.vmdk'])('at %s survives the VM', async (path) => {
    await mkdir(join(world.vcenter.datastoreDir, 'volumes'));
    const cluster = await world.cluster();
    await cluster.run('worker-1');
    await attachDisk('worker-1', `[LocalDS_0] ${path}`);
    await cluster.delete();
    expect(await world.vmNames()).toEqual([]);
    const disks = (await world.vcenter.listDatastoreFiles()).filter((file) =>
      /(worker-1|volumes)\/.*(?<!-flat)\.vmdk/.test(file),
    );
    expect(disks).toEqual([`[LocalDS_0] ${path}`]);
  });

  it('in a snapshot stops the delete until the snapshot has gone', async () => {
    const cluster = await world.cluster();
    await cluster.run('worker-1');
    await attachDisk('worker-1', '[LocalDS_0] worker-1/data.vmdk');
    const { ref } = await world.vm('worker-1');
    await runTask(world.admin, 'CreateSnapshot_Task', ref, { name: 'nightly', memory: false, quiesce: false }, {});
    await cluster.change('worker-1', { desired: 'absent' });
    expect(await cluster.trouble('worker-1')).toMatchObject({ code: 'SnapshotHoldsForeignDisk' });
    await runTask(world.admin, 'RemoveAllSnapshots_Task', ref, {}, {});
    await cluster.reaches('worker-1', 'released');
    expect(await world.vcenter.listDatastoreFiles()).toContain('[LocalDS_0] worker-1/data.vmdk');
  });
});

describe('our VM', () => {
  it('is left alone when its machine drops out of the plan, or the plan is gone', async () => {
    const cluster = await world.cluster();
    await cluster.run('worker-1');
    await cluster.replan((plan) => Object.assign(plan, { machines: [], state: 'deleting' }));
    await until(cluster.placement, ({ trouble }) => trouble);
    await world.state.bucket(buckets.plans).purge(cluster.uid);
    await restart();
    await (await world.cluster(({ spec }) => (spec.api.virtualIP = '192.0.2.11'))).run('worker-2');
    expect(await world.vcenter.listVms()).toMatchObject([{ name: 'worker-1', powerState: 'poweredOn' }, {}]);
    expect(await world.addresses()).toContain('192.0.2.20');
  });

  it('is not destroyed once its marker has been changed', async () => {
    const cluster = await world.cluster();
    await cluster.run('worker-1');
    world.proxy.intercept(async ({ forward }) => {
      const reply = await forward();
      return { ...reply, body: reply.body.replace(`${cluster.uid}/worker-1`, 'kept') };
    });
    await cluster.change('worker-1', { desired: 'absent' });
    expect(await cluster.trouble('worker-1')).toMatchObject({ code: 'VmNotMarked' });
    expect(await world.vcenter.listVms()).toMatchObject([{ powerState: 'poweredOn' }]);
    expect(await world.addresses()).toContain('192.0.2.20');
  });

  it('is found after being renamed', async () => {
    const cluster = await world.cluster();
    await cluster.run('worker-1');
    await runTask(world.admin, 'Rename_Task', await find('vm/worker-1'), { newName: 'renamed' }, {});
    await cluster.delete();
    expect(await world.vmNames()).toEqual([]);
  });

  it('stays off when someone has powered it off', async () => {
    const cluster = await world.cluster();
    await cluster.run('worker-1');
    await setPower(world.admin, await find('vm/worker-1'), 'poweredOff');
    await restart();
    await until(
      () => cluster.record('worker-1'),
      ({ detail }) => detail === 'The VM is poweredOff',
    );
    expect(await world.vcenter.listVms()).toMatchObject([{ powerState: 'poweredOff' }]);
  });

  it.each([
    ['', []],
    [', apart from what someone else put there', ['[LocalDS_0] worker-1', '[LocalDS_0] worker-1/theirs.iso']],
  ])('is reported when missing and not made again, and its directory goes%s', async (_, kept) => {
    const before = await world.vcenter.listDatastoreFiles();
    const cluster = await world.cluster();
    await cluster.run('worker-1');
    if (kept.length > 0) await writeFile(join(world.vcenter.datastoreDir, 'worker-1/theirs.iso'), '');
    await destroyByHand('worker-1');
    expect(await world.vcenter.listDatastoreFiles()).toContain('[LocalDS_0] worker-1/worker-1-seed.iso');
    await restart();
    expect(await cluster.reaches('worker-1', 'missing')).toMatchObject({ trouble: { code: 'VmMissing' } });
    await cluster.delete();
    expect(world.proxy.calls.filter((method) => method === 'CloneVM_Task')).toHaveLength(1);
    expect(await world.vcenter.listDatastoreFiles()).toEqual([...before, ...kept].sort());
  });

  it('leaves no ISO on the datastore that it was moved from', async () => {
    const before = await world.vcenter.listDatastoreFiles();
    const cluster = await world.cluster();
    await cluster.run('worker-1');
    // The simulator moves no files, so the same state is reached by moving the ISO away from the VM.
    const { datastoreDir } = world.vcenter;
    await mkdir(join(datastoreDir, 'former'));
    await rename(join(datastoreDir, 'worker-1/worker-1-seed.iso'), join(datastoreDir, 'former/seed.iso'));
    const moved = (record) => ({ ...record, iso: '[LocalDS_0] former/seed.iso' });
    await world.state.bucket(buckets.vms).modify(`${cluster.uid}.worker-1`, moved);
    await cluster.delete();
    expect(await world.vcenter.listDatastoreFiles()).toEqual(before);
  });
});
