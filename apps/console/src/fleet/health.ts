import type { ClusterSummary } from '@slipway/contracts';
import type { Tone } from '../parts/tone';

/** Those that most need a person come first. */
export const HEALTHS = [
  { id: 'trouble', label: 'In trouble', tone: 'bad' },
  { id: 'warning', label: 'With warnings', tone: 'warn' },
  { id: 'progress', label: 'In progress', tone: 'busy' },
  { id: 'healthy', label: 'Healthy', tone: 'good' },
] as const satisfies { id: string; label: string; tone: Tone }[];
export type Health = (typeof HEALTHS)[number];

const [TROUBLE, WARNING, PROGRESS, HEALTHY] = HEALTHS;

const EXPIRY_WARNING_MS = 7 * 86_400_000;

export function expiresSoon({ certificatesExpireAt }: ClusterSummary, nowMs: number): boolean {
  return certificatesExpireAt !== undefined && Date.parse(certificatesExpireAt) - nowMs < EXPIRY_WARNING_MS;
}

export function healthOf(cluster: ClusterSummary, nowMs: number): Health {
  const isSuspect = ['certain', 'likely'].includes(cluster.diagnosis?.confidence ?? '');
  if (!cluster.ready || cluster.deleting) return isSuspect ? TROUBLE : PROGRESS;
  return isSuspect || cluster.backups?.failure || expiresSoon(cluster, nowMs) ? WARNING : HEALTHY;
}
