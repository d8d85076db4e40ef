import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import {
  type AgentQuestion,
  type Envelope,
  messageOf,
  nodeInbox,
  type NodeRequest,
  nodeSubject,
  nodeWakeSubject,
  openEnvelope,
  questionSubject,
} from '@slipway/contracts';
import { connect, ErrorCode, jwtAuthenticator, type Msg, type NatsConnection, NatsError } from 'nats';
import type { Host } from '../host/host';
import { Listeners } from '../loop/listeners';
import { backoffMs, Loop } from '../loop/loop';
import type { Distress } from './distress';
import type { Identity } from './identity';

export interface Requester {
  request<Request, Reply>(definition: NodeRequest<Request, Reply>, body: Request): Promise<Reply>;
}

const IDENTITY_FAULTS: string[] = [ErrorCode.AuthorizationViolation, ErrorCode.AuthenticationExpired];

const PONG_WITHIN_MS = 10_000;

/** Beats do the work of frequent pings: only a request that fails calls for one. */
async function closeIfDead(connection: NatsConnection): Promise<void> {
  const timer = setTimeout(() => void connection.close(), PONG_WITHIN_MS).unref();
  await connection.flush().catch(() => undefined);
  clearTimeout(timer);
}

/** The connection to NATS. It reconnects by itself, so that each attempt has the newest identity and addresses. */
export class Link implements Requester {
  readonly connected = new Listeners();
  readonly woken = new Listeners();
  readonly loop = new Loop({
    turn: (signal) => this.stayConnected(signal),
    failed: (error, failures) => {
      if (failures % 30 === 1) this.host.log(`No connection to Slipway: ${messageOf(error)}`);
      const urls = this.identity.current?.identity.natsUrls.join(', ') ?? '';
      this.distress.failed('CannotConnect', `Its agent cannot connect to NATS at ${urls}`, error);
      if (error instanceof NatsError && IDENTITY_FAULTS.includes(error.code)) this.identity.doubt();
    },
    maxBackoffMs: 5_000,
  });
  private connection: NatsConnection | undefined;
  private readonly answers = new Map<string, (message: Msg, machine: string) => Promise<unknown>>();
  private attempts = Math.floor(Math.random() * 1_000);

  constructor(
    private readonly host: Host,
    private readonly identity: Identity,
    private readonly distress: Distress,
  ) {
    this.connected.add(distress.over);
    identity.changed.add(this.loop.nudge);
  }

  get isConnected(): boolean {
    return this.connection !== undefined;
  }

  async request<Request, Reply>(definition: NodeRequest<Request, Reply>, body: Request): Promise<Reply> {
    const ref = this.identity.current?.identity;
    const { connection } = this;
    if (connection === undefined || ref === undefined) throw new Error('There is no connection to Slipway');
    const reply = await connection
      .request(nodeSubject(ref, definition.verb), JSON.stringify(body), { timeout: definition.timeoutMs })
      .catch((cause: unknown) => {
        void closeIfDead(connection);
        throw new Error(`${definition.responder} did not answer (${messageOf(cause)})`, { cause });
      });
    return openEnvelope(definition, reply.json());
  }

  /** Holds for every later connection. */
  answer<Request, Reply>(
    { verb, request }: AgentQuestion<Request, Reply>,
    reply: (request: Request, machine: string) => Promise<Reply> | Reply,
  ): void {
    this.answers.set(verb, async (message, machine) => reply(request.parse(message.json()), machine));
  }

  private async respond(message: Msg, machine: string): Promise<void> {
    const verb = message.subject.split('.').at(-1) ?? '';
    const send = (envelope: Envelope) => message.respond(JSON.stringify(envelope));
    try {
      const reply = this.answers.get(verb);
      if (!reply) throw new Error('it is too old for that question');
      send({ outcome: 'ok', value: await reply(message, machine) });
    } catch (error) {
      const said = `The agent on ${machine} cannot answer: ${messageOf(error).slice(0, 1_000)}`;
      send({
        outcome: 'refused',
        trouble: { code: 'AgentFailed', message: said, fix: 'Try again, or ask for another unit.' },
      });
    }
  }

  private async stayConnected(signal: AbortSignal): Promise<number> {
    const current = this.identity.current;
    if (current === undefined) return 60_000;
    const { identity, seed, server } = current;
    const address = identity.natsUrls[this.attempts++ % identity.natsUrls.length] ?? '';
    const url = new URL(address.includes('://') ? address : `tls://${address}`);
    const tls = {
      ca: server.caCertificate,
      // Given an IP address, nats.js names no host to Node, which then checks the certificate against "localhost".
      checkServerIdentity: (_name: string, certificate: PeerCertificate) =>
        checkServerIdentity(url.hostname.replace(/^\[|\]$/g, ''), certificate),
    };
    const connection = await connect({
      servers: url.host,
      tls,
      name: identity.machine,
      authenticator: jwtAuthenticator(identity.jwt, Buffer.from(seed)),
      inboxPrefix: nodeInbox(identity),
      reconnect: false,
      ignoreClusterUpdates: true,
      timeout: 10_000,
      pingInterval: 120_000,
      maxPingOut: 2,
    });
    const close = () => void connection.close();
    signal.addEventListener('abort', close);
    try {
      signal.throwIfAborted();
      connection.subscribe(nodeWakeSubject(identity), { callback: () => this.woken.notify() });
      connection.subscribe(questionSubject(identity, '*'), {
        callback: (error, message) => {
          if (!error) this.respond(message, identity.machine).catch(() => undefined);
        },
      });
      this.connection = connection;
      this.host.log(`Connected to ${url.host}`);
      this.connected.notify();
      const error = await connection.closed();
      if (error) throw error;
      return backoffMs(3, 5_000);
    } finally {
      this.connection = undefined;
      signal.removeEventListener('abort', close);
      await connection.close();
    }
  }
}
