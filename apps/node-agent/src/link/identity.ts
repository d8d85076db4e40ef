import { rm } from 'node:fs/promises';
import { AgentIdentity, ApiError, messageOf, Refusal, renewalText } from '@slipway/contracts';
import { nkeys } from 'nats';
import * as z from 'zod';
import { readText } from '../host/files';
import type { Host } from '../host/host';
import { Listeners } from '../loop/listeners';
import { Loop } from '../loop/loop';
import { Stored } from '../state/stored';
import type { Distress } from './distress';
import { httpsCall } from './https-call';

export const ENROLMENT_PATH = '/etc/slipway/enrolment.json';

const Server = z.object({ serverUrl: z.string(), caCertificate: z.string() });
type Server = z.infer<typeof Server>;
const Enrolment = Server.extend({ token: z.string() });

const Kept = z.object({
  seed: z.string().optional(),
  /** `receivedAtMs` is by this machine's clock, which may differ from the server's. */
  grant: z.object({ server: Server, identity: AgentIdentity, receivedAtMs: z.number() }).optional(),
});
type Grant = NonNullable<z.infer<typeof Kept>['grant']>;

interface UserKey {
  getSeed(): Uint8Array;
  getPublicKey(): string;
  sign(data: Uint8Array): Uint8Array;
}
const userKeys = nkeys as { createUser(): UserKey; fromSeed(seed: Uint8Array): UserKey };

const CHECK_EVERY_MS = 600_000;
const DOUBT_EVERY_MS = 10_000;

/** Enrols once, and renews from then on. */
export class Identity {
  readonly changed = new Listeners();
  readonly loop = new Loop({
    turn: (signal) => this.keepCurrent(signal),
    failed: (error) => {
      this.host.log(`Cannot get an identity from Slipway: ${messageOf(error)}`);
      if (!this.current) this.distress.failed('CannotEnrol', 'Its agent cannot enrol', error);
    },
    maxBackoffMs: 10_000,
  });
  private readonly kept: Stored<z.infer<typeof Kept>>;
  private doubted = false;

  constructor(
    private readonly host: Host,
    private readonly distress: Distress,
  ) {
    this.kept = new Stored(host, 'identity', Kept);
  }

  get current() {
    const { seed, grant } = this.kept.value;
    return seed === undefined || grant === undefined ? undefined : { ...grant, seed };
  }

  /** NATS has refused the identity, whatever this machine's clock says of it. */
  doubt(): void {
    if (this.doubted || Math.abs(Date.now() - (this.current?.receivedAtMs ?? 0)) < DOUBT_EVERY_MS) return;
    this.doubted = true;
    this.loop.nudge();
  }

  private async keepCurrent(signal: AbortSignal): Promise<number> {
    let grant = this.kept.value.grant ?? (await this.enrol(signal));
    await rm(this.host.path(ENROLMENT_PATH), { force: true });
    if (this.doubted || untilHalfLifeMs(grant) <= 0) grant = await this.renew(grant, signal);
    return Math.min(CHECK_EVERY_MS, Math.max(untilHalfLifeMs(grant), 100));
  }

  private async enrol(signal: AbortSignal): Promise<Grant> {
    const text = readText(this.host, ENROLMENT_PATH);
    if (text === undefined) throw new Error(`${ENROLMENT_PATH} is missing. Replace this machine.`);
    const { token, ...server } = Enrolment.parse(JSON.parse(text));
    const publicKey = (await this.key()).getPublicKey();
    return this.ask(server, '/v1/enrol', { token, publicKey }, signal);
  }

  private async renew({ server, identity: { cluster, machine } }: Grant, signal: AbortSignal): Promise<Grant> {
    const key = await this.key();
    const signature = Buffer.from(key.sign(Buffer.from(renewalText({ cluster, machine })))).toString('base64');
    return this.ask(server, '/v1/enrol/renew', { cluster, machine, publicKey: key.getPublicKey(), signature }, signal);
  }

  /** On disk before its first use, because that binds the token to it. */
  private async key(): Promise<UserKey> {
    const seed = this.kept.value.seed ?? Buffer.from(userKeys.createUser().getSeed()).toString();
    await this.kept.update(() => ({ seed }));
    return userKeys.fromSeed(Buffer.from(seed));
  }

  private async ask(server: Server, path: string, body: object, signal: AbortSignal): Promise<Grant> {
    const url = server.serverUrl.replace(/\/+$/, '') + path;
    const { status, text } = await httpsCall(url, { ca: server.caCertificate, body, timeoutMs: 15_000, signal });
    if (status >= 300) throw refusalIn(text) ?? new Error(`${url} answered ${status}`);
    const grant = { server, identity: AgentIdentity.parse(JSON.parse(text)), receivedAtMs: Date.now() };
    await this.kept.update(() => ({ grant }));
    this.doubted = false;
    this.host.log(`Identified as ${grant.identity.machine} until ${grant.identity.expiresAt}`);
    this.changed.notify();
    return grant;
  }
}

function untilHalfLifeMs({ identity, receivedAtMs }: Grant): number {
  return receivedAtMs + (Date.parse(identity.expiresAt) - Date.parse(identity.issuedAt)) / 2 - Date.now();
}

function refusalIn(text: string): Refusal | undefined {
  try {
    return new Refusal(ApiError.parse(JSON.parse(text)));
  } catch {
    return undefined;
  }
}
