import type { WatchEvent } from '@slipway/contracts';
import type { Client } from '../server/client';
import { type Lost, reconnect } from '../server/reconnect';

export type Sighting = WatchEvent | Lost;

/** A cluster's events over as many connections as it takes, until it is gone or the signal ends it. */
export function follow(client: Client, name: string, signal: AbortSignal): AsyncGenerator<Sighting> {
  return reconnect(client.server, () => client.watchCluster(name, signal), signal);
}
