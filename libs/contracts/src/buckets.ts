import type * as z from 'zod';
import { ApiToken, AuditEntry, Revocations } from './records/access';
import { AddonsRecord } from './records/addons';
import { DeletedCluster } from './records/deleted';
import { Distress } from './records/distress';
import { Hold } from './records/hold';
import { Plan } from './records/plan';
import { Render } from './records/render';
import { Heard, StoredReport } from './records/report';
import { Enrolment, Head, NameClaim, Reservations, Sealed } from './records/specs';
import { EventBatch } from './records/timeline';
import { AddressClaim, Placement, VmRecord } from './records/vm';
import { SERVICES, type ServiceName } from './services';

export interface BucketDefinition<T = unknown> {
  readonly name: string;
  readonly schema: z.ZodType<T>;
  /** Stored in every record. A replica refuses a record of a higher one. */
  readonly format: number;
  readonly writer: ServiceName;
  readonly readers: readonly ServiceName[];
  /** Services to which each write is an event. They may read too. */
  readonly wakes: readonly ServiceName[];
  /** Whether keys start with a cluster's UID and go with that cluster. */
  readonly perCluster: boolean;
  readonly storage: 'file' | 'memory';
}

function bucket<T>(
  name: string,
  schema: z.ZodType<T>,
  rest: Pick<BucketDefinition, 'writer'> & Partial<Omit<BucketDefinition, 'name' | 'schema'>>,
): BucketDefinition<T> {
  return { name, schema, format: 1, readers: [], wakes: [], perCluster: true, storage: 'file', ...rest };
}

/** Keyed by the cluster's UID, or by `machineKey` where a comment says so. */
export const buckets = {
  specs: bucket('specs', Head, { writer: 'spec-store', wakes: SERVICES }),
  /** By the cluster's name. */
  names: bucket('names', NameClaim, { writer: 'spec-store', perCluster: false }),
  /** By the cluster's name. Only those that had a backup store. */
  deleted: bucket('deleted', DeletedCluster, { writer: 'spec-store', perCluster: false }),
  /** One record, for all clusters. */
  reservations: bucket('reservations', Reservations, { writer: 'spec-store', perCluster: false }),
  /** At most one record, for the whole installation. */
  holds: bucket('holds', Hold, { writer: 'spec-store', readers: SERVICES, perCluster: false }),
  /** A cluster's keys by its UID, a restore's by `<uid>.<id>`, a user's secret by `named.<name>`; `gone.<uid>`. */
  secrets: bucket('secrets', Sealed, { writer: 'spec-store' }),
  /** By the token's hash. A release that reads only format 1 would overlook a token's clusters, expiry and revocation. */
  tokens: bucket('tokens', ApiToken, { writer: 'spec-store', perCluster: false, format: 2 }),
  /** One record, for all tokens. */
  revocations: bucket('revocations', Revocations, { writer: 'spec-store', perCluster: false }),
  /** By `<year>.<month>.<day>.<cluster>.<moment>`. */
  audit: bucket('audit', AuditEntry, { writer: 'spec-store', perCluster: false }),
  /** By `machineKey`. */
  enrolments: bucket('enrolments', Enrolment, { writer: 'spec-store', wakes: ['rollout'] }),
  distress: bucket('distress', Distress, { writer: 'spec-store', wakes: ['rollout'], storage: 'memory' }),
  renders: bucket('renders', Render, { writer: 'renderer', readers: ['spec-store'], wakes: ['rollout'] }),
  plans: bucket('plans', Plan, {
    writer: 'rollout',
    readers: ['renderer'],
    wakes: ['spec-store', 'vsphere-iso', 'addon-deployer'],
  }),
  /** By `machineKey`. Missing means unknown, never dead. */
  reports: bucket('reports', StoredReport, {
    writer: 'rollout',
    readers: ['spec-store'],
    wakes: ['rollout'],
    storage: 'memory',
  }),
  /** Apart from the reports, so that a quiet fleet raises no events. */
  heard: bucket('heard', Heard, { writer: 'rollout', readers: ['spec-store'], storage: 'memory' }),
  /** By `<cluster>.<moment>`. */
  events: bucket('events', EventBatch, { writer: 'rollout', readers: ['spec-store'] }),
  /** By `machineKey`. */
  vms: bucket('vms', VmRecord, { writer: 'vsphere-iso', readers: ['spec-store'], wakes: ['rollout', 'vsphere-iso'] }),
  placements: bucket('placements', Placement, { writer: 'vsphere-iso', readers: ['spec-store'], wakes: ['rollout'] }),
  /** By the address. */
  addresses: bucket('addresses', AddressClaim, { writer: 'vsphere-iso', readers: ['spec-store'], perCluster: false }),
  addons: bucket('addons', AddonsRecord, { writer: 'addon-deployer', readers: ['spec-store'], wakes: ['rollout'] }),
  /** By `<cluster>.<moment>`. */
  addonEvents: bucket('addon-events', EventBatch, { writer: 'addon-deployer', readers: ['spec-store'] }),
};

/** Every service writes here, under its own name. An entry that is not renewed expires. */
export const LEASES = { name: 'leases', lifetimeMs: 15_000 } as const;
