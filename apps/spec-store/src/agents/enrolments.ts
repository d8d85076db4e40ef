import { fromPublic } from '@nats-io/jwt';
import { Injectable } from '@nestjs/common';
import {
  type AgentIdentity,
  buckets,
  type enrolmentToken,
  type EnrolRequest,
  machineKey,
  type MachineRef,
  renewalText,
  type RenewRequest,
  type ReplyOf,
} from '@slipway/contracts';
import { logAbout, signAgentJwt, State } from '@slipway/runtime';
import { certificateLifetimeMs } from '../certificates/lifetime';
import { ClusterRecords } from '../clusters/cluster-records';
import { Config } from '../config';
import { refusal } from '../refusals';
import { ClusterKeys } from '../secrets/cluster-keys';
import { AgentProgram } from './agent-program';
import { distressKeyOf } from './distress-calls';
import { buildToken, isGenuine, readClaims } from './enrolment-token';

const refused = (message: string) => refusal('EnrolmentRefused', message, 'This VM cannot join: replace its machine.');

function verifierFor(publicKey: string) {
  try {
    return fromPublic(publicKey);
  } catch {
    throw refusal('BadRequest', 'The key is not a NATS user key.', 'Send the public half of an nkey.');
  }
}

/** Turns a machine's one-time token into a lasting identity for the key that first used it. */
@Injectable()
export class Enrolments {
  constructor(
    private readonly state: State,
    private readonly records: ClusterRecords,
    private readonly keys: ClusterKeys,
    private readonly agent: AgentProgram,
    private readonly config: Config,
  ) {}

  async issueToken(ref: MachineRef): Promise<ReplyOf<typeof enrolmentToken>> {
    await this.records.plannedMachine(ref);
    const expiresAtMs = Date.now() + this.config.enrolmentLifetimeMs;
    const { enrolmentKey } = await this.keys.read(ref.cluster);
    return {
      serverUrl: this.config.advertised.url,
      caCertificate: this.config.tls.ca,
      token: buildToken({ ...ref, expiresAtMs }, enrolmentKey),
      distressKey: distressKeyOf(ref, enrolmentKey),
      agentDigest: await this.agent.publish(),
      expiresAt: new Date(expiresAtMs).toISOString(),
    };
  }

  async enrol({ token, publicKey }: EnrolRequest, calledFrom: string): Promise<AgentIdentity> {
    verifierFor(publicKey);
    const claims = readClaims(token);
    const keys = claims && (await this.records.find(claims.cluster)) && (await this.keys.read(claims.cluster));
    if (!keys || !isGenuine(token, claims, keys.enrolmentKey)) throw refused('The token is not valid.');
    logAbout(claims.cluster);
    await this.records.plannedMachine(claims);

    await this.state.bucket(buckets.enrolments).modify(machineKey(claims), (bound) => {
      // The same key again is a retry after a lost reply. It gets no more than a renewal would give it.
      if (bound?.publicKey === publicKey) return bound;
      if (bound) throw refused('The token has been used already, by another key.');
      if (Date.now() >= claims.expiresAtMs) {
        throw refused(`The token expired at ${new Date(claims.expiresAtMs).toISOString()}.`);
      }
      return { publicKey, calledFrom, enrolledAt: new Date().toISOString() };
    });
    return this.identityFor(claims, publicKey);
  }

  async renew(request: RenewRequest): Promise<AgentIdentity> {
    const { publicKey } = request;
    const signature = Buffer.from(request.signature, 'base64');
    const signed =
      signature.length === 64 && verifierFor(publicKey).verify(Buffer.from(renewalText(request)), signature);
    const bound = await this.state.bucket(buckets.enrolments).read(machineKey(request));
    if (!signed || bound?.publicKey !== publicKey) throw refused('This key did not enrol that machine.');
    logAbout(request.cluster);
    await this.records.plannedMachine(request);
    return this.identityFor(request, publicKey);
  }

  private async identityFor({ cluster, machine }: MachineRef, publicKey: string): Promise<AgentIdentity> {
    const { agentsSeed, agentIdentityLifetimeMs, advertised } = this.config;
    const { document } = await this.records.byUid(cluster);
    const lifetimeMs = Math.min(agentIdentityLifetimeMs, certificateLifetimeMs(document.cluster));
    const issuedAt = new Date();
    const expiresAt = new Date(issuedAt.getTime() + lifetimeMs);
    return {
      cluster,
      machine,
      natsUrls: advertised.natsUrls,
      jwt: await signAgentJwt(agentsSeed, { cluster, machine }, publicKey, expiresAt),
      issuedAt: issuedAt.toISOString(),
      expiresAt: expiresAt.toISOString(),
    };
  }
}
