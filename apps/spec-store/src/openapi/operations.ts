import * as api from '@slipway/contracts';
import * as z from 'zod';

/** What a route's metadata cannot tell, since types are gone at run time. */
export interface Operation {
  readonly id: string;
  readonly summary: string;
  /** The answer's body, or each line of a stream. */
  readonly answer?: z.ZodType;
  readonly mediaType: string;
  /** Beside those that follow from the route's token, parameters and body. */
  readonly refusals: readonly number[];
}

export const STREAM = 'application/x-ndjson';

const answering =
  (mediaType: string) =>
  (id: string, summary: string, answer?: z.ZodType, ...refusals: number[]): Operation => ({
    id,
    summary,
    answer,
    mediaType,
    refusals,
  });
const [json, lines, script] = [answering('application/json'), answering(STREAM), answering('text/javascript')];

const C = '/v1/clusters/:name';
const M = `${C}/machines/:machine`;
const Document = z.looseObject({ openapi: z.string() });
const Backups = z.array(api.BackupSummary);

/** By tag, and then by route. */
export const OPERATIONS: Record<string, Record<string, Operation>> = {
  Clusters: {
    'GET /v1/clusters': json('listClusters', 'List the clusters that the token reaches', z.array(api.ClusterSummary)),
    [`GET ${C}`]: json('readCluster', "Read a cluster's status", api.ClusterStatus),
    [`PUT ${C}`]: json('applyCluster', 'Create or change a cluster from its spec', api.Applied, 409, 422),
    [`DELETE ${C}`]: json('deleteCluster', 'Start deleting a cluster', api.ClusterStatus, 409),
    [`POST ${C}/pause`]: json('pauseCluster', 'Hold back changes to machines', api.Ordered, 409),
    [`POST ${C}/resume`]: json('resumeCluster', 'Let changes to machines go on', api.Ordered, 409),
    [`POST ${M}/replace`]: json('replaceMachine', 'Have a machine replaced', api.Ordered, 409),
    [`POST ${M}/replace/check`]: json('checkReplacement', 'Check a replacement; orders nothing', api.Ordered, 409),
    [`DELETE ${M}/replace`]: json('cancelReplacement', 'Withdraw a replacement', api.Ordered, 409),
    [`POST ${C}/credentials`]: json('issueCredentials', 'Sign a P-256 key as an admin', api.ClusterCredentials, 409),
  },
  Inspection: {
    'GET /v1/fleet/watch': lines('watchFleet', "Follow every cluster's summary", api.FleetEvent),
    [`GET ${C}/watch`]: lines('watchCluster', "Follow a cluster's status", api.WatchEvent),
    [`GET ${C}/events`]: lines('readEvents', "Read or follow a cluster's timeline", api.TimelineUpdate),
    [`GET ${M}/logs`]: lines('readLogs', "Read or follow a machine's logs", api.LogEvent, 502),
    [`GET ${C}/support-bundle`]: lines('collectSupport', 'Collect the files of a support bundle', api.SupportEvent),
  },
  Changes: {
    'POST /v1/preflight': json('preflight', "Check a spec's vCenter, addresses and mirrors", api.PreflightReport, 422),
    [`POST ${C}/plan`]: json('planCluster', 'Plan a spec; stores nothing', api.ChangePlan, 409, 422),
    [`GET ${C}/revisions`]: json('listRevisions', 'List who changed what, and when', z.array(api.HistoryEntry)),
    [`GET ${C}/revisions/:generation`]: json('readRevision', 'Read a spec without private values', api.RevisionText),
    [`GET ${C}/revisions/:generation/whole`]: json('revealRevision', 'Read all of a spec', api.RevisionText),
    [`POST ${C}/rollback/plan`]: json('planRollback', 'Plan a rollback; stores nothing', api.ChangePlan, 409, 422),
    [`POST ${C}/rollback`]: json('rollBack', "Apply an earlier revision's spec", api.Applied, 409, 422),
  },
  Backups: {
    [`GET ${C}/backups`]: json('listBackups', "List a cluster's backups, newest first", Backups, 409, 502),
    [`POST ${C}/backups/list`]: json('listBackupsOfSpec', "List the backups in a spec's store", Backups, 409, 422, 502),
    [`POST ${C}/backups`]: json('takeBackup', 'Take a backup, and wait for it', api.BackupSummary, 409, 502),
    [`POST ${C}/restore/check`]: json(
      'checkRestore',
      'Check a restore; orders nothing',
      api.RestoreCheck,
      409,
      422,
      502,
    ),
    [`POST ${C}/restore`]: json('restore', 'Order a restore', api.RestoreOrdered, 409, 422, 502),
    [`DELETE ${C}/restore`]: json('cancelRestore', 'Call off a restore', api.RestoreCancelled, 409),
  },
  Access: {
    'GET /v1/whoami': json('whoami', "Describe the token, and give the server's version", api.Caller),
    'GET /v1/tokens': json('listTokens', 'List tokens, never their values', z.array(api.TokenSummary)),
    'POST /v1/tokens': json('createToken', 'Make a token, and give it this once', api.TokenCreated),
    'DELETE /v1/tokens/:id': json('revokeToken', 'End a token', api.TokenRevoked, 409),
    'GET /v1/secrets': json('listSecrets', 'List names and keys, never values', z.array(api.SecretSummary)),
    'PUT /v1/secrets/:name': json('setSecret', 'Create or replace a secret', api.SecretSummary),
    'GET /v1/audit': json('readAudit', 'List the newest entries, oldest first', z.array(api.AuditEntry)),
  },
  Machines: {
    'GET /v1/agent/:digest': script('downloadAgent', "Download the agent's program", z.string()),
    'POST /v1/enrol': json('enrol', "Trade an ISO's token for an identity", api.AgentIdentity, 403),
    'POST /v1/enrol/renew': json('renewIdentity', "Renew an identity by its key's signature", api.AgentIdentity, 403),
    'POST /v1/distress': json('reportDistress', 'Say why a machine cannot enrol or reach NATS', undefined, 403),
  },
  Document: {
    'GET /v1/openapi.json': json('readOpenApi', 'Read this document', Document),
    'GET /openapi.json': json('readOpenApiAtRoot', 'Read this document where tools look for it', Document),
  },
};
