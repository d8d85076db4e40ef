import type { Cluster } from '../schema/cluster';
import { formatIPv4, parseCidr } from '../values/ipv4';
import { splitHostPort } from '../values/names';

export const API_SERVER_PORT = 6443;

/** Each node's share of `podCIDR`. */
export const NODE_POD_PREFIX_LENGTH = 24;

/** Where users and workers reach the Kubernetes API. */
export function apiEndpoint(cluster: Cluster): { host: string; port: number } {
  const { virtualIP, externalAddress } = cluster.spec.api;
  const address = splitHostPort(virtualIP ?? externalAddress ?? '');
  if (address === undefined) throw new Error(`Cluster ${cluster.metadata.name} has no API address`);
  return { host: address.host, port: address.port ?? API_SERVER_PORT };
}

export function endpointUrl(cluster: Cluster): string {
  const { host, port } = apiEndpoint(cluster);
  return `https://${host}:${port}`;
}

export function kubernetesServiceIP(cluster: Cluster): string {
  return formatIPv4(parseCidr(cluster.spec.serviceClusterIPRange).first + 1);
}

export function clusterDnsIP(cluster: Cluster): string {
  return formatIPv4(parseCidr(cluster.spec.serviceClusterIPRange).first + 10);
}
