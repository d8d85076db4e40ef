import { BackupStore } from '@slipway/backups';
import type { Bundle } from '@slipway/cluster-model';
import type { StoreAccess } from '@slipway/contracts';
import type { Host } from '../host/host';
import { readSystemCAs } from '../host/system-cas';

/** With the proxy and the CAs that downloads use. */
export function openStore(host: Host, { proxy }: Bundle, access: StoreAccess): BackupStore {
  return new BackupStore(access, { proxy, systemCAs: readSystemCAs(host) });
}
