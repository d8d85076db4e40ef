import { X509Certificate } from 'node:crypto';
import { afterEach, expect, it, jest } from '@jest/globals';
import { digestOf } from '@slipway/cluster-model';
import { eventually } from '@slipway/testbed';
import { bundleOf, DAY_MS, FOUND, offline, online, passOn } from '../apply/pass.fixture';
import { runStages } from '../apply/stages';
import { ScratchHost } from '../host/scratch-host.fixture';
import { startSlipway } from '../slipway.fixture';

const LIFETIME_MS = 30 * DAY_MS;
const MOMENTS = [
  { when: 'at 80 % of their life', aheadMs: LIFETIME_MS * 0.8 },
  { when: 'a day after their expiry', aheadMs: LIFETIME_MS + DAY_MS },
];
const RESTARTS = ['systemctl restart -- kubelet.service'];

const realNow = Date.now;
const moveClock = (aheadMs) => jest.spyOn(Date, 'now').mockImplementation(() => realNow() + aheadMs);
const ignore = () => undefined;
const restartsOn = (host) => host.commands.filter((command) => command.includes('restart'));
const daysLeft = (host, { certificates }) =>
  certificates.map(({ certificatePath }) => {
    const { validTo } = new X509Certificate(host.read(certificatePath));
    return Math.round((Date.parse(validTo) - Date.now()) / DAY_MS);
  });

let slipway;
afterEach(async () => {
  await slipway?.stop();
  slipway = undefined;
  jest.restoreAllMocks();
});

/** A worker that has joined and is now off. There is no Kubernetes API. */
async function stoppedWorker() {
  slipway = await startSlipway({ identityMs: LIFETIME_MS });
  const [host, bundle] = [new ScratchHost(), bundleOf('workers')];
  host.write('/var/lib/slipway/progress.json', '{"started": true}');
  const worker = slipway.addMachine('w1', host, bundle);
  const agent = await worker.boot();
  await eventually(() => expect(worker.report?.appliedAssignment).toBe(digestOf(worker.assignment)));
  await agent.close();
  return { worker, host, bundle };
}

it.each(MOMENTS)('renews its identity and certificates $when', async ({ aheadMs }) => {
  const { worker, host, bundle } = await stoppedWorker();
  moveClock(aheadMs);
  await worker.boot();
  await eventually(() => {
    expect(daysLeft(host, bundle)).toEqual([30, 30]);
    expect(Date.parse(worker.report.certificatesExpireAt)).toBeGreaterThan(Date.now() + 29 * DAY_MS);
    expect(slipway.seen.renewals).toBe(1);
    expect(restartsOn(host)).toEqual(RESTARTS);
  });
});

it('puts renewed certificates in place though the machine fails an earlier task', async () => {
  const { worker, host, bundle } = await stoppedWorker();
  host.remove('/usr/bin/iptables');
  moveClock(LIFETIME_MS * 0.8);
  await worker.boot();
  await eventually(() => expect(worker.report.trouble?.message).toContain('iptables'));
  await eventually(() => expect(daysLeft(host, bundle)).toEqual([30, 30]));
});

it.each(MOMENTS)('renews those of the only control-plane machine $when', async ({ aheadMs }) => {
  const [host, bundle] = [new ScratchHost(), bundleOf('control-plane')];
  const apply = (link = online) => runStages(passOn(host, bundle, { etcdStarts: [FOUND] }, link), ignore, ignore);
  await apply().catch(ignore);
  host.write(`${bundle.etcd[0]!.dataDirectory}/member/wal/0.wal`, '');
  moveClock(aheadMs);
  await apply(offline);

  await passOn(host, bundle).credentials.refresh(bundle);
  await apply(offline);
  expect(daysLeft(host, bundle)).toEqual(Array(12).fill(30));
  expect(await host.changesBy(() => apply(offline))).toEqual([]);
  expect(restartsOn(host)).toEqual(RESTARTS);
});
