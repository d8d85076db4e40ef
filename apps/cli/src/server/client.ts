import { ClusterName } from '@slipway/cluster-model';
import {
  Applied,
  type ApplyRequest,
  Caller,
  ChangePlan,
  ClusterCredentials,
  ClusterStatus,
  ClusterSummary,
  type CredentialsRequest,
  FleetEvent,
  HistoryEntry,
  LogEvent,
  type LogsQuery,
  MachineName,
  Ordered,
  type PlanBase,
  PreflightReport,
  RevisionText,
  type RollbackRequest,
  SecretSummary,
  type SecretValue,
  SupportEvent,
  TimelineUpdate,
  WatchEvent,
} from '@slipway/contracts';
import { onlyFrom, parseJson, splitLines } from '@slipway/presentation';
import * as z from 'zod';
import { Failure } from '../failure';
import { currentLogin } from './current-login';
import type { Login } from './login-file';
import { misunderstood } from './server-failure';
import { type Call, join, stream } from './transport';

/** The lines of a stream, told apart by `event`. */
type EventSchema<Event> = z.ZodType<Event> & {
  readonly options: readonly { readonly shape: { readonly event: { readonly value: string } } }[];
};

const AnyEvent = z.object({ event: z.string() });

export async function connect(): Promise<Client> {
  return new Client(await currentLogin());
}

/** Slipway's HTTP API, one method for each route. */
export class Client {
  constructor(private readonly login: Login) {}

  get server(): string {
    return this.login.server;
  }

  whoami(): Promise<Caller> {
    return this.call(Caller, { method: 'GET', path: '/v1/whoami' });
  }

  listClusters(): Promise<ClusterSummary[]> {
    return this.call(z.array(ClusterSummary), { method: 'GET', path: '/v1/clusters' });
  }

  readCluster(name: string): Promise<ClusterStatus> {
    return this.call(ClusterStatus, { method: 'GET', path: clusterPath(name) });
  }

  planCluster(name: string, body: ApplyRequest): Promise<ChangePlan> {
    return this.call(ChangePlan, { method: 'POST', path: `${clusterPath(name)}/plan`, body });
  }

  applyCluster(name: string, body: ApplyRequest, base: PlanBase | null): Promise<Applied> {
    return this.call(Applied, { method: 'PUT', path: clusterPath(name), body, headers: onlyFrom(base) });
  }

  planRollback(name: string, body: RollbackRequest): Promise<ChangePlan> {
    return this.call(ChangePlan, { method: 'POST', path: `${clusterPath(name)}/rollback/plan`, body });
  }

  rollBack(name: string, body: RollbackRequest, base: PlanBase | null): Promise<Applied> {
    return this.call(Applied, { method: 'POST', path: `${clusterPath(name)}/rollback`, body, headers: onlyFrom(base) });
  }

  listRevisions(name: string, limit: number): Promise<HistoryEntry[]> {
    return this.call(z.array(HistoryEntry), { method: 'GET', path: `${clusterPath(name)}/revisions?limit=${limit}` });
  }

  readRevision(name: string, generation: number, whole: boolean): Promise<RevisionText> {
    const path = `${clusterPath(name)}/revisions/${generation}${whole ? '/whole' : ''}`;
    return this.call(RevisionText, { method: 'GET', path });
  }

  preflight(body: ApplyRequest): Promise<PreflightReport> {
    return this.call(PreflightReport, { method: 'POST', path: '/v1/preflight', body });
  }

  /** The UID keeps a cluster that has since taken the name from being deleted in its place. */
  deleteCluster(name: string, uid: string): Promise<ClusterStatus> {
    return this.call(ClusterStatus, { method: 'DELETE', path: `${clusterPath(name)}?uid=${uid}` });
  }

  pauseCluster(name: string): Promise<Ordered> {
    return this.call(Ordered, { method: 'POST', path: `${clusterPath(name)}/pause` });
  }

  resumeCluster(name: string): Promise<Ordered> {
    return this.call(Ordered, { method: 'POST', path: `${clusterPath(name)}/resume` });
  }

  /** Refuses as `replaceMachine` would, and changes nothing. */
  checkReplacement(name: string, machine: string): Promise<Ordered> {
    return this.call(Ordered, { method: 'POST', path: `${machinePath(name, machine)}/replace/check` });
  }

  replaceMachine(name: string, machine: string): Promise<Ordered> {
    return this.call(Ordered, { method: 'POST', path: `${machinePath(name, machine)}/replace` });
  }

  cancelReplacement(name: string, machine: string): Promise<Ordered> {
    return this.call(Ordered, { method: 'DELETE', path: `${machinePath(name, machine)}/replace` });
  }

  issueCredentials(name: string, body: CredentialsRequest): Promise<ClusterCredentials> {
    return this.call(ClusterCredentials, { method: 'POST', path: `${clusterPath(name)}/credentials`, body });
  }

  listSecrets(): Promise<SecretSummary[]> {
    return this.call(z.array(SecretSummary), { method: 'GET', path: '/v1/secrets' });
  }

  setSecret(name: string, body: SecretValue): Promise<SecretSummary> {
    return this.call(SecretSummary, { method: 'PUT', path: `/v1/secrets/${encodeURIComponent(name)}`, body });
  }

  watchCluster(name: string, signal?: AbortSignal): AsyncGenerator<WatchEvent> {
    return this.events(WatchEvent, `${clusterPath(name)}/watch`, signal);
  }

  watchFleet(): AsyncGenerator<FleetEvent> {
    return this.events(FleetEvent, '/v1/fleet/watch');
  }

  readTimeline(name: string, follow: boolean): AsyncGenerator<TimelineUpdate> {
    return this.events(TimelineUpdate, `${clusterPath(name)}/events?follow=${follow}`);
  }

  readLogs(name: string, machine: string, { unit, tail, follow }: LogsQuery): AsyncGenerator<LogEvent> {
    const ofUnit = unit === undefined ? '' : `&unit=${encodeURIComponent(unit)}`;
    return this.events(LogEvent, `${machinePath(name, machine)}/logs?tail=${tail}&follow=${follow}${ofUnit}`);
  }

  collectSupport(name: string): AsyncGenerator<SupportEvent> {
    return this.events(SupportEvent, `${clusterPath(name)}/support-bundle`);
  }

  /** The events of one connection. A newer server may send more kinds, which are passed over. */
  private async *events<Event>(schema: EventSchema<Event>, path: string, signal?: AbortSignal): AsyncGenerator<Event> {
    const known = schema.options.map(({ shape }) => shape.event.value);
    for await (const line of splitLines(stream(this.login, { method: 'GET', path, signal }))) {
      if (line.trim() === '') continue;
      const value = parseJson(line);
      if (known.includes(this.parse(AnyEvent, value).event)) yield this.parse(schema, value);
    }
  }

  private async call<Answer>(schema: z.ZodType<Answer>, call: Call): Promise<Answer> {
    return this.parse(schema, parseJson(await join(stream(this.login, call))));
  }

  private parse<Answer>(schema: z.ZodType<Answer>, value: unknown): Answer {
    const parsed = schema.safeParse(value);
    if (!parsed.success) throw misunderstood(this.server);
    return parsed.data;
  }
}

function machinePath(name: string, machine: string): string {
  const cluster = clusterPath(name);
  if (MachineName.safeParse(machine).success) return `${cluster}/machines/${machine}`;
  throw new Failure(
    `No machine can be named ${JSON.stringify(machine)}. \`slipway get machines ${name}\` lists the names.`,
  );
}

/** An empty name or one with a slash would address another route. */
function clusterPath(name: string): string {
  if (!ClusterName.safeParse(name).success) {
    throw new Failure(`No cluster can be named ${JSON.stringify(name)}. \`slipway get clusters\` lists the names.`);
  }
  return `/v1/clusters/${name}`;
}
