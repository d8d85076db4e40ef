import { Assignment } from '@slipway/cluster-model';
import * as z from 'zod';
import { BackupName, type MachineRef, Timestamp } from '../names';
import { NodeReport } from '../records/report';
import { nodeBackupKit, nodeRestoreKit } from './backups';
import { nodeRequest } from './request';

/** An agent reports what is true on its node and learns what should be. Safe to repeat. */
export const nodeSync = nodeRequest({
  verb: 'sync',
  responder: 'rollout',
  request: z.object({ report: NodeReport }),
  /** No assignment means that it is not known yet, and undoes nothing. */
  reply: z.object({
    assignment: Assignment.optional(),
    syncAfterMs: z.int(),
    /** To be taken now by whoever leads etcd. Apart from the assignment, since the machine stays as it is. */
    backupsWanted: z.array(BackupName).optional(),
    /** Names this reply. An agent whose report stays the same may quote it in `nodeBeat`, in place of a sync. */
    mark: z.string().optional(),
    now: Timestamp.optional(),
  }),
  timeoutMs: 5_000,
});

export const BEAT_EVERY_MS = 20_000;
/** However quiet the machine, a sync follows this many beats, in case its report was lost or overtaken. */
export const BEATS_PER_SYNC = 30;

/** "My last report stands." If the reply that it quotes is out of date, rollout wakes the agent. */
export const nodeBeat = nodeRequest({
  verb: 'beat',
  responder: 'rollout',
  request: z.object({ mark: z.string().max(256) }),
  reply: z.object({ now: Timestamp.optional() }),
  timeoutMs: 5_000,
});

/**
 * A piece of the caller's own bundle, as base64. The whole is `{"format", ...Bundle}` as JSON, and its SHA-256 is the
 * assignment's `bundle`.
 */
export const nodeBundle = nodeRequest({
  verb: 'bundle',
  responder: 'spec-store',
  request: z.object({ offset: z.int().nonnegative() }),
  reply: z.object({ size: z.int(), data: z.string() }),
  timeoutMs: 15_000,
});

/** Certificates for keys made on the node (P-256, as SPKI PEM), and the secrets that its role may have. */
export const nodeCredentials = nodeRequest({
  verb: 'credentials',
  responder: 'spec-store',
  request: z.object({
    certificates: z.array(z.object({ profile: z.string(), publicKey: z.string().max(1_024) })).max(32),
    secrets: z.array(z.string()).max(32),
  }),
  reply: z.object({ certificates: z.record(z.string(), z.string()), secrets: z.record(z.string(), z.string()) }),
  timeoutMs: 15_000,
});

export const NODE_REQUESTS = [nodeSync, nodeBeat, nodeBundle, nodeCredentials, nodeBackupKit, nodeRestoreKit];

export const nodeSubject = ({ cluster, machine }: MachineRef, verb: string) => `node.v1.${cluster}.${machine}.${verb}`;

/** rollout publishes an empty message here when the machine's assignment has changed. */
export const nodeWakeSubject = (ref: MachineRef) => nodeSubject(ref, 'wake');

/** The `inboxPrefix` that an agent must connect with. Responders answer nowhere else. */
export const nodeInbox = ({ cluster, machine }: MachineRef) => `inbox.node.${cluster}.${machine}`;
