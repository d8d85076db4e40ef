import { NODE_PATHS } from '@slipway/cluster-model';
import type { Pass } from '../apply/pass';
import { putFiles } from '../apply/put-files';
import { outputOf } from '../host/host';
import { findInterface, readInterface } from './interface';

export const KEEPALIVED_UNIT = 'keepalived.service';

/**
 * With no peer, keepalived 2.2 and 2.3 fall back to multicast, and with its own address they warn at every advert.
 * Adverts for this one are bound to the machine's interface, where nobody takes them.
 */
const NOBODY = '127.0.0.1';

function buildKeepalivedMachine(interfaceName: string, address: string, peers: readonly string[]): string {
  const others = [...new Set(peers)].filter((peer) => peer !== address).sort();
  return [
    `interface ${interfaceName}`,
    `unicast_src_ip ${address}`,
    'unicast_peer {',
    ...(others.length > 0 ? others : [NOBODY]).map((peer) => `  ${peer}`),
    '}\n',
  ].join('\n');
}

export async function writeKeepalivedMachine(pass: Pass): Promise<void> {
  if (pass.bundle.virtualIP === undefined) return;
  const { address, virtualIPPeers } = pass.assignment;
  const content = buildKeepalivedMachine((await readInterface(pass)).name, address, virtualIPPeers);
  await putFiles(pass, [{ path: NODE_PATHS.keepalivedMachine, content, mode: 0o644 }]);
}

/** On a clean stop keepalived sends an advert of priority 0, at which a peer takes over without waiting. */
export async function releaseVirtualIP(pass: Pass): Promise<void> {
  const { host, bundle, signal } = pass;
  if (bundle.virtualIP === undefined) return;
  const state = await outputOf(host, ['systemctl', 'show', '--property=ActiveState', '--', KEEPALIVED_UNIT], {
    signal,
  });
  if (!/^ActiveState=(inactive|failed)$/m.test(state)) {
    host.log(`systemctl stop ${KEEPALIVED_UNIT}`);
    await outputOf(host, ['systemctl', 'stop', '--', KEEPALIVED_UNIT], { signal, timeoutMs: 120_000 });
  }
  // A keepalived that was killed leaves the address behind.
  const link = await findInterface(pass, bundle.virtualIP);
  if (link) await outputOf(host, ['ip', 'address', 'del', `${bundle.virtualIP}/32`, 'dev', link.name], { signal });
}
