import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { run } from '@slipway/testbed';
import { bootFiles, clockOffBy, named, start } from './diagnosis.fixture';
import { eventually, guest, LAB, lab, LabCluster, labJson, scratch, slipway, tryLab } from './lab.fixture';

const clusters = [];
const derive = (...args) => clusters[clusters.push(LabCluster.derive(...args)) - 1];
const deleteAll = () => Promise.all(clusters.splice(0).map((cluster) => cluster.deleteIfThere()));
const alone = (spec) => spec.groups.pop();

describe('a cluster that gets no VM', () => {
  afterAll(async () => {
    await lab(['fill-datastore', '--undo']);
    await deleteAll();
  });

  it('names a refused login, in `describe` and while `apply` waits', async () => {
    await lab(['run', 'slipway', 'secret', 'set', 'mistyped'], 'username: nobody\npassword: wrong-password\n');
    const cluster = derive('login', 210, (spec) => (spec.cluster.spec.vsphere.credentialsSecret = 'mistyped'));
    const { stderr } = await tryLab([
      'run',
      'slipway',
      'apply',
      '-f',
      cluster.file,
      '--skip-preflight',
      '--timeout',
      '4s',
    ]);
    expect(stderr).toMatch(/Z Trouble with machine .*refused the login.*slipway secret set mistyped/);
    await named(cluster, 'VcenterLoginRefused', /refused the login in the secret "mistyped"/, /secret set mistyped/);
  });

  it('names a full datastore', async () => {
    await lab(['fill-datastore']);
    const full = await start(derive('full', 220, () => undefined));
    await named(full, 'DatastoreFull', /space/i, /Free space on LocalDS_0/);
  });
});

describe('a control plane that does not start', () => {
  afterAll(deleteAll);
  let flagged, machine;

  it('names a download with the wrong checksum, before the agent is there and after', async () => {
    const misHashed = (name, first, file) =>
      derive(name, first, (spec) => {
        const hashes = spec.cluster.spec.assets.fileHashes;
        for (const url of Object.keys(hashes)) if (file.test(url)) hashes[url] = 'a'.repeat(64);
        alone(spec);
      });
    const [early, late] = await Promise.all([
      start(misHashed('early', 210, /node-v/)),
      start(misHashed('late', 220, /runc/)),
    ]);
    await named(early, 'ChecksumMismatch', /Refusing Node.js from .*not a{64}/, /assets.fileHashes/, {
      logged: 'Refusing',
    });
    await named(late, 'ChecksumMismatch', /Refusing runc from .*not a{64}/, /assets.fileHashes/, {
      logged: 'Refusing',
    });
    const { name } = await early.machineOf('control-plane');
    expect(await tryLab(['run', 'slipway', 'logs', 'early', name])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('does not answer'),
    });
    await deleteAll();
  });

  it('names a wrong flag of the API server', async () => {
    flagged = derive('flag', 230, (spec) => {
      spec.cluster.spec.kubeAPIServer = { featureGates: { NoSuchGate: 'true' } };
      alone(spec);
    });
    await named(await start(flagged), 'ApiServerFlagWrong', /NoSuchGate/, /kubeAPIServer/, { logged: 'NoSuchGate' });
    machine = (await flagged.machineOf('control-plane')).name;
  });

  it("reads the journal, cloud-init's output and static pods' logs with no API server", async () => {
    const logs = (...flags) => slipway('logs', 'flag', machine, ...flags);
    expect(await logs('--unit', 'kube-apiserver')).toMatch(/kube-apiserver.*NoSuchGate/);
    expect(await logs('--unit', 'etcd')).toMatch(/ready to serve client requests/);
    expect(await logs('--unit', 'cloud-init')).toMatch(/Cloud-init v\. .* finished/);
    const agent = await logs('--unit', 'slipway-agent');
    expect(agent).toContain(`Identified as ${machine}`);
    expect(agent).not.toMatch(/ kubelet\S*: /);
    expect((await logs('--unit', 'kubelet', '--tail', '3')).trim().split('\n')).toHaveLength(3);
    expect(await logs('--tail', '5000')).toMatch(/^(?=[^]*NoSuchGate)(?=[^]*Cloud-init v)(?=[^]*Identified as)/);
  });

  it('follows a log, and leaves secrets out of it and of the support bundle', async () => {
    const { password } = (await labJson('status')).registry;
    const follower = spawn(process.execPath, [
      LAB,
      'run',
      'timeout',
      '60',
      'slipway',
      'logs',
      'flag',
      machine,
      '-f',
      '--tail',
      '1',
    ]);
    let followed = '';
    follower.stdout.on('data', (chunk) => (followed += chunk));
    try {
      await eventually(() => expect(followed).not.toBe(''));
      await guest(machine, 'logger', '--tag', 'careless', `logging in with ${password}`);
      await eventually(() => expect(followed).toMatch(/careless.*logging in with REMOVED-BY-SLIPWAY/), 20_000);
    } finally {
      follower.kill();
    }

    const archive = join(scratch, 'bundle.tar.gz');
    await slipway('support-bundle', 'flag', '--out', archive);
    await run('tar', ['-xzf', archive, '--one-top-level=bundle', '--strip-components=1'], { cwd: scratch });
    const files = readdirSync(join(scratch, 'bundle'), { recursive: true, withFileTypes: true }).filter((one) =>
      one.isFile(),
    );
    expect(files.map(({ name }) => name)).toEqual(
      expect.arrayContaining([
        'spec.yaml',
        'status.json',
        'events.json',
        'journal.log',
        'kube-apiserver.log',
        'cloud-init.log',
      ]),
    );
    const all = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')).join('');
    expect(all).toContain('logging in with REMOVED-BY-SLIPWAY');
    expect([password, 'PRIVATE KEY'].filter((secret) => all.includes(secret))).toEqual([]);
  });
});

describe('a cluster with a sound control plane', () => {
  afterAll(deleteAll);
  let sick;
  const addGroup = (name, more) =>
    sick.edit(({ groups }) => groups.push({ ...groups[1], metadata: { name }, spec: { ...groups[1].spec, ...more } }));

  it('names an add-on that is rejected, and one whose image is not in the mirror', async () => {
    sick = derive('sick', 240, ({ groups }) => (groups[1].spec.minSize = 2));
    await sick.apply();
    const service = {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 's', namespace: 'default' },
      spec: { ports: [{ port: 99_999 }] },
    };
    const containers = [{ name: 'c', image: 'busybox:absent' }];
    const pod = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'p', namespace: 'default' },
      spec: { containers, terminationGracePeriodSeconds: 0 },
    };
    const addons = Object.entries({ bad: service, imageless: pod }).map(([name, object]) => ({
      name,
      content: JSON.stringify(object),
    }));
    await start(sick.edit(({ cluster }) => (cluster.spec.addons = addons)));
    await named(sick, 'AddonRefused', /add-on bad.*99999/, /Correct the manifest/);
    await named(sick, 'ImagePullFailed', /busybox:absent/, /assets copy/);
  });

  it('names a blocked drain', async () => {
    const workers = (await sick.machines()).filter(({ group }) => group === 'workers');
    for (const [index, { name }] of workers.entries()) {
      await sick.startPod(`held-${index}`, name, 'sleep 3600');
      await sick.kubectl(['create', 'pdb', `keep-${index}`, `--selector=app=held-${index}`, '--min-available=1']);
      await sick.kubectl(['wait', `pod/held-${index}`, '--for=condition=Ready', '--timeout=60s']);
    }
    await start(sick.edit(({ groups }) => (groups[1].spec.minSize = 0)));
    await named(sick, 'DrainBlocked', /default\/held.*keep/, /budget/);
  });

  it('names a pool that is used up, here by machines that cannot leave', async () => {
    const setPool = (last) =>
      sick.edit(({ cluster }) => (cluster.spec.subnets[0].addressPool = `10.77.0.241-10.77.0.${last}`));
    const off = { '/etc/systemd/system/slipway-bootstrap.service.d/off.conf': '[Unit]\nConditionPathExists=/absent\n' };
    addGroup('mute', { minSize: 1, additionalUserData: bootFiles(off) });
    try {
      await start(setPool(243));
      await named(sick, 'AddressPoolExhausted', /10.77.0.241-10.77.0.243/, /Widen its addressPool/);
    } finally {
      await start(setPool(249));
      await sick.kubectl(['delete', 'pdb', '--all']);
    }
  });

  it("names a wrong clock, a failed hook and a node's missing image", async () => {
    const one = { minSize: 1 };
    addGroup('past', { ...one, additionalUserData: await clockOffBy('-3d') });
    addGroup('hooked', {
      ...one,
      hooks: [{ name: 'broken', manifest: 'Type=oneshot\nExecStart=/bin/sh -c "echo no such disk; exit 3"' }],
    });
    addGroup('lacking', {
      ...one,
      hooks: [{ name: 'absent', execContainer: { image: 'busybox:missing', command: ['true'] } }],
    });
    await start(sick);
    await Promise.all([
      named(sick, 'ClockWrong', /3 days behind/, /NTP/, { group: 'past', logged: 'not yet valid' }),
      named(sick, 'HookFailed', /broken.service failed.*no such disk/, /Correct/, {
        group: 'hooked',
        logged: 'broken.service failed',
      }),
      named(sick, 'ImagePullFailed', /busybox:missing/, /missing from the registry/, {
        group: 'lacking',
        logged: 'Cannot pull .*missing',
      }),
    ]);
  });

  it('names a VM that never calls, with what vCenter knows', async () => {
    // No sooner than Slipway's patience with a boot, which is 90 s at most.
    await named(sick, 'NeverCalled', /has not called.*vCenter shows it on/, /console/, { graceMs: 90_000 });
  });

  it('has all of that in its timeline, in order', async () => {
    const events = await slipway('events', 'sick');
    expect(events).toMatch(
      /Revision 1[^]*Provisioning[^]*Booting[^]*The cluster is as its spec describes it[^]*AddonRefused[^]*DrainBlocked[^]*ClockWrong/,
    );
    for (const code of ['NeverCalled', 'HookFailed', 'ImagePullFailed']) expect(events).toContain(code);
  });
});
