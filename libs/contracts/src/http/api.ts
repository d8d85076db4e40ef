import * as z from 'zod';
import { ClusterUid, Timestamp } from '../names';
import { AddonState } from '../records/addons';
import { Condition } from '../records/plan';
import { BackupReport } from '../records/report';
import { Head } from '../records/specs';
import { AntiAffinity } from '../records/vm';
import { Trouble } from '../trouble';
import { TokenSummary } from './access';

/** The body of every answer that is not a 2xx. A refused spec (422) has its `problems`. */
export const ApiError = Trouble.extend({
  problems: z
    .array(
      Trouble.extend({
        path: z.string(),
        file: z.string().optional(),
        line: z.int().optional(),
        column: z.int().optional(),
      }),
    )
    .optional(),
});
export type ApiError = z.infer<typeof ApiError>;

/** `GET /v1/whoami`. A server from before roles gives only the name, the role and its version. */
export const Caller = TokenSummary.pick({ id: true, clusters: true, secrets: true, expiresAt: true })
  .partial()
  .extend({ name: z.string(), role: z.string(), serverVersion: z.string() });
export type Caller = z.infer<typeof Caller>;

/** `PUT /v1/clusters/NAME`. The files as written, so that problems name their lines. */
export const ApplyRequest = z.object({
  sources: z
    .array(
      z.object({
        name: z.string(),
        text: z.string(),
        /** The manifests that this source names, by the path that it gives them. The server reads no file. */
        files: z.record(z.string(), z.string()).optional(),
      }),
    )
    .min(1),
});
export type ApplyRequest = z.infer<typeof ApplyRequest>;

export const Applied = z.object({ name: z.string(), uid: ClusterUid, generation: z.int(), changed: z.boolean() });
export type Applied = z.infer<typeof Applied>;

/** Why something waits. `message` is the likely cause, and `fix` what to do. */
export const Diagnosis = Trouble.extend({
  /**
   * `certain`: it is the `trouble`, and waiting will not help. `likely`: signs point to it, and it may yet pass.
   * `usual`: nothing is known to be wrong, and this is what such a wait usually means.
   */
  confidence: z.string(),
  /** Left out for a warning about something that does not wait. */
  waitingFor: z.string().optional(),
  since: Timestamp,
});
export type Diagnosis = z.infer<typeof Diagnosis>;

const diagnosed = { diagnosis: Diagnosis.optional() };

export const MachineStatus = z.object({
  name: z.string(),
  group: z.string(),
  role: z.string(),
  address: z.string().nullable(),
  stage: z.string(),
  stageSince: Timestamp,
  createdAt: Timestamp,
  detail: z.string().optional(),
  trouble: Trouble.optional(),
  /** `requested` or `dead`, when it is to be replaced for a reason other than the spec. */
  replace: z.string().optional(),
  /** Since when neither its agent nor its kubelet has answered. */
  downSince: Timestamp.optional(),
  certificatesExpireAt: Timestamp.optional(),
  ...diagnosed,
});
export type MachineStatus = z.infer<typeof MachineStatus>;

/** `GET /v1/clusters` gives an array of these. */
export const ClusterSummary = z.object({
  name: z.string(),
  uid: ClusterUid,
  /** Ready was observed at `generation`, not at an earlier one. */
  ready: z.boolean(),
  generation: z.int(),
  /** The generation that the machines and conditions speak of; 0 before the first plan. */
  observedGeneration: z.int(),
  deleting: z.boolean(),
  paused: Head.shape.paused,
  kubernetesVersion: z.string(),
  endpoint: z.string(),
  machineCount: z.int(),
  readyMachineCount: z.int(),
  createdAt: Timestamp,
  /** Set while the spec asks for backups. A `failure` is a warning, and never keeps the cluster from Ready. */
  backups: BackupReport.pick({ latest: true, failure: true }).optional(),
  /** The first expiry among the machines that stay. */
  certificatesExpireAt: Timestamp.optional(),
  /** The most telling one of the cluster's conditions and machines. */
  ...diagnosed,
});
export type ClusterSummary = z.infer<typeof ClusterSummary>;

/** `GET /v1/clusters/NAME`, and the answer to `DELETE /v1/clusters/NAME?uid=UID`, where the UID is optional. */
export const ClusterStatus = ClusterSummary.extend({
  conditions: z.array(Condition.extend(diagnosed)),
  machines: z.array(MachineStatus),
  addons: z.array(AddonState.omit({ inventory: true, digest: true, suspicion: true }).extend(diagnosed)),
  /** The last restore. Its stage is `Requested` until rollout takes it up, and then the plan's. */
  restore: z.object({ id: z.string(), backup: z.string(), stage: z.string() }).optional(),
  antiAffinity: AntiAffinity.omit({ basis: true }).optional(),
});
export type ClusterStatus = z.infer<typeof ClusterStatus>;

/** The answer to a pause, a resume, and a replacement or its cancelling. `changed` is false for a repeat. */
export const Ordered = ClusterStatus.extend({ changed: z.boolean() });
export type Ordered = z.infer<typeof Ordered>;

/** A line of `GET /v1/clusters/NAME/watch`. The first is the present status; an empty line is a heartbeat. */
export const WatchEvent = z.discriminatedUnion('event', [
  z.object({ event: z.literal('status'), status: ClusterStatus }),
  z.object({ event: z.literal('deleted') }),
]);
export type WatchEvent = z.infer<typeof WatchEvent>;

/** A line of `GET /v1/fleet/watch`. An empty line is a heartbeat. */
export const FleetEvent = z.discriminatedUnion('event', [
  /** Comes first, with every cluster that the token reaches. */
  z.object({ event: z.literal('clusters'), clusters: z.array(ClusterSummary) }),
  /** `clusters` are new or have changed. `deleted` are UIDs. */
  z.object({ event: z.literal('changes'), clusters: z.array(ClusterSummary), deleted: z.array(ClusterUid) }),
]);
export type FleetEvent = z.infer<typeof FleetEvent>;

/** `POST /v1/clusters/NAME/credentials`. The P-256 key is the caller's own; this is its public half as SPKI PEM. */
export const CredentialsRequest = z.object({
  publicKey: z.string().max(1_024),
  lifetimeSeconds: z.int().min(60).max(86_400).default(28_800),
});
export type CredentialsRequest = z.infer<typeof CredentialsRequest>;

export const ClusterCredentials = z.object({
  server: z.string(),
  user: z.string(),
  ca: z.string(),
  certificate: z.string(),
  expiresAt: Timestamp,
});
export type ClusterCredentials = z.infer<typeof ClusterCredentials>;

const field = z.string().min(1).max(65_536);

/** `PUT /v1/secrets/NAME`. No route gives a value back. */
export const SecretValue = z.union([
  z.strictObject({ username: field, password: field }),
  z.strictObject({ accessKeyId: field, secretAccessKey: field }),
  z.strictObject({ value: field }),
]);
export type SecretValue = z.infer<typeof SecretValue>;

/** The answer to that, and what `GET /v1/secrets` gives an array of. */
export const SecretSummary = z.object({
  name: z.string(),
  keys: z.array(z.string()),
  /** Its record cannot be opened, and it must be set again. */
  damaged: z.boolean().optional(),
});
export type SecretSummary = z.infer<typeof SecretSummary>;
