import { API_SERVER_PORT, endpointUrl } from '@slipway/cluster-model';
import type { GroupContext } from './part';

export const LOCAL_API_URL = `https://127.0.0.1:${API_SERVER_PORT}`;

export function runsApiServer({ group }: GroupContext): boolean {
  return group.spec.role !== 'Node';
}

/** A machine with an API server must not depend on the endpoint, which needs that machine to be up. */
export function kubeletApiUrl(context: GroupContext): string {
  return runsApiServer(context) ? LOCAL_API_URL : endpointUrl(context.document.cluster);
}
