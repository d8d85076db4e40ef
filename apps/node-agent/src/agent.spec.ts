import { createServer } from 'node:https';
import { afterEach, expect, it } from '@jest/globals';
import { digestOf, NODE_PATHS } from '@slipway/cluster-model';
import { createAuthority, createIdentity } from '@slipway/pki';
import { eventually, freePorts } from '@slipway/testbed';
import { authority, bundleOf, DAY_MS } from './apply/pass.fixture';
import { ScratchHost } from './host/scratch-host.fixture';
import { ENROLMENT_PATH } from './link/identity';
import { startSlipway } from './slipway.fixture';

let slipway: Awaited<ReturnType<typeof startSlipway>>;
let apiServer: ReturnType<typeof createServer> | undefined;
afterEach(async () => {
  await slipway.stop();
  apiServer?.close().closeAllConnections();
});

async function addWorker({ apiIsReady = true } = {}) {
  const [port] = await freePorts(1);
  const subject = { commonName: 'api', hosts: ['127.0.0.1'], usages: ['server' as const] };
  const { certificate: cert, privateKey: key } = await createIdentity(authority, subject, DAY_MS);
  const api = { isReady: apiIsReady };
  apiServer = createServer({ cert, key, ca: authority.certificate, requestCert: true }, (request, response) => {
    response.writeHead(request.url === '/readyz' && api.isReady ? 200 : 500).end();
  }).listen(port, '127.0.0.1');
  const bundle = bundleOf('workers', { apiServerUrl: `https://127.0.0.1:${port}` });
  const worker = slipway.addMachine('w1', new ScratchHost(), bundle);
  const applied = () => eventually(() => expect(worker.report?.appliedAssignment).toBe(digestOf(worker.assignment)));
  return Object.assign(worker, { api, applied });
}

it('enrols, stages, and starts kubelet only once the API server is ready', async () => {
  slipway = await startSlipway();
  const worker = await addWorker({ apiIsReady: false });
  await worker.boot();
  await eventually(() => expect(worker.report?.detail).toMatch(/Waiting for the API server.*500/));
  expect(worker.report).toMatchObject({ staged: true, started: false, cloudInitDisabled: false, bootId: 'first-boot' });
  expect([...worker.host.active]).toEqual(['containerd.service']);
  expect(worker.host.has(ENROLMENT_PATH)).toBe(false);
  expect(worker.host.mode('/var/lib/slipway')).toBe(0o700);

  worker.api.isReady = true;
  await worker.applied();
  await eventually(() => expect(worker.report).toMatchObject({ started: true, cloudInitDisabled: true }));
  expect(worker.host.active).toContain('kubelet.service');
  expect(worker.report?.certificatesExpireAt).toBeDefined();
});

it("tries each add-on's image once while it waits, and is not held up by a failure", async () => {
  slipway = await startSlipway();
  const worker = await addWorker({ apiIsReady: false });
  worker.host.programs.ctr = (args) => ({ status: args.includes('r.test/missing:1') ? 1 : 0 });
  worker.assign({ earlyImages: ['r.test/missing:1', 'r.test/there:1'] });
  await worker.boot();
  await eventually(() => expect(worker.host.lines).toContain('Pulled r.test/there:1'));
  worker.api.isReady = true;
  await worker.applied();
  expect(worker.report?.trouble).toBeUndefined();
  expect(worker.host.commands.filter((command) => command.includes('r.test/'))).toHaveLength(2);
});

it('asks again with the same key when the answer to its enrolment is lost, even after a restart', async () => {
  slipway = await startSlipway();
  slipway.seen.loseReplies = 1_000;
  const worker = await addWorker();
  const first = await worker.boot();
  await eventually(() => expect(slipway.seen.enrolments).not.toEqual([]));
  await first.close();
  slipway.seen.loseReplies = 0;
  await worker.boot();
  await worker.applied();
  expect(slipway.seen.enrolments.length).toBeGreaterThan(1);
  expect(new Set(slipway.seen.enrolments).size).toBe(1);
});

it('follows a wake, and counts fields that it does not know into the digest', async () => {
  slipway = await startSlipway();
  const worker = await addWorker();
  await worker.boot();
  await worker.applied();
  worker.assign({ taints: ['a=b:NoSchedule'], fromANewerRelease: true });
  await worker.applied();
  expect(worker.host.read(NODE_PATHS.kubeletEnvironment)).toContain('a=b:NoSchedule');
});

it("reports that its clock differs from Slipway's, until it is set right", async () => {
  slipway = await startSlipway();
  slipway.clock.aheadMs = 3_600_000;
  const worker = await addWorker();
  await worker.boot();
  await eventually(() => expect(worker.report?.clockAheadSeconds).toBeCloseTo(-3_600, -1));
  slipway.clock.aheadMs = 0;
  worker.assign({});
  await eventually(() => expect(worker.report?.clockAheadSeconds).toBeUndefined());
});

it('reports while a task hangs, and names a trouble until it is over', async () => {
  slipway = await startSlipway();
  const worker = await addWorker();
  let fail = () => {};
  const hang = new Promise<object>((resolve) => (fail = () => resolve({ status: 1, stderr: 'ctr: not found' })));
  worker.host.programs.ctr = (args) => (args.includes('pull') ? hang : undefined);
  await worker.boot();
  await eventually(() => expect(worker.report?.detail).toBe('Pulling images'));
  fail();
  await eventually(() => expect(worker.report?.trouble?.message).toMatch(/Cannot pull .*pause.*not found/));
  worker.host.programs.ctr = () => undefined;
  await worker.applied();
  await eventually(() => expect(worker.report?.trouble).toBeUndefined());
});

it('repairs the machine at boot with Slipway down, and reports when it is back', async () => {
  slipway = await startSlipway();
  const worker = await addWorker();
  const first = await worker.boot();
  await worker.applied();
  await first.close();
  await slipway.stopNats();
  worker.api.isReady = false;
  worker.host.active.clear();
  worker.host.remove('/etc/kubernetes');
  worker.host.write('/proc/sys/kernel/random/boot_id', 'second-boot');

  await worker.boot();
  await eventually(() => expect(worker.host.active).toContain('kubelet.service'));
  expect(worker.host.read('/etc/kubernetes/pki/ca/kubernetes.crt')).toBe(authority.certificate);
  slipway.startNats();
  await eventually(() => expect(worker.report).toMatchObject({ bootId: 'second-boot', staged: true, started: true }));
});

it('renews its identity, and is still heard after the first one has expired', async () => {
  slipway = await startSlipway({ identityMs: 2_000 });
  const worker = await addWorker();
  await worker.boot();
  await eventually(() =>
    expect(worker.host.lines.filter((line) => line.startsWith('Connected')).length).toBeGreaterThan(1),
  );
  expect(slipway.seen.renewals).toBeGreaterThan(0);
  worker.assign({ taints: ['later:NoSchedule'] });
  await worker.applied();
});

it('refuses a NATS server whose certificate is for another host, localhost included', async () => {
  slipway = await startSlipway({ natsHosts: ['localhost', '127.0.0.9'] });
  const worker = await addWorker();
  await worker.boot();
  await eventually(() => expect(worker.host.lines.join()).toMatch(/IP: 127.0.0.1 is not in the cert's list/));
  expect(worker.syncs).toBe(0);
});

it('sends its token to no server but one with the CA from the ISO', async () => {
  slipway = await startSlipway();
  const { host, boot } = await addWorker();
  const caCertificate = (await createAuthority('another')).certificate;
  host.write(ENROLMENT_PATH, JSON.stringify({ ...JSON.parse(host.read(ENROLMENT_PATH)), caCertificate }));
  await boot();
  await eventually(() => expect(host.lines.join()).toMatch(/Cannot get an identity.*certificate/));
  expect(slipway.seen.enrolments).toEqual([]);
  expect(host.has(ENROLMENT_PATH)).toBe(true);
});

it('applies nothing from a bundle that does not match its digest', async () => {
  slipway = await startSlipway();
  const worker = await addWorker();
  worker.bytes = Buffer.from(JSON.stringify(bundleOf('control-plane')));
  await worker.boot();
  await eventually(() => expect(worker.report?.trouble?.message).toContain(`not ${worker.assignment.bundle}`));
  expect(worker.host.commands).toEqual([]);
});
