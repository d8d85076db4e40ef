import * as z from 'zod';
import { ClusterUid, MachineName, type MachineRef, Timestamp } from '../names';

/** An agent's identity is a NATS user key that it made itself. */
const publicKey = z.string().regex(/^U[A-Z2-7]{55}$/);

/** `POST /v1/enrol`. The first use binds the token to the key: the same key may ask again, and no other. */
export const EnrolRequest = z.object({ token: z.string().max(512), publicKey });
export type EnrolRequest = z.infer<typeof EnrolRequest>;

/** `POST /v1/enrol/renew`. Works after the old identity has expired. `signature` is base64, over `renewalText`. */
export const RenewRequest = z.object({
  cluster: ClusterUid,
  machine: MachineName,
  publicKey,
  signature: z.string().max(128),
});
export type RenewRequest = z.infer<typeof RenewRequest>;

/** A replay gains nothing, since the answer is of use only to the holder of the key. */
export const renewalText = ({ cluster, machine }: MachineRef) => `slipway renew ${cluster} ${machine}`;

/**
 * `POST /v1/distress`, from a machine that cannot enrol or cannot reach NATS. `key` comes from its ISO and is good for
 * nothing else. `message` is in base64, since a shell script sends it.
 */
export const DistressRequest = z.object({
  key: z.string().max(512),
  code: z.string().regex(/^[A-Za-z]{1,64}$/),
  message: z.base64().max(4_000),
  /** The machine's clock, in seconds since 1970. */
  clock: z.int().min(0).max(1e12),
});
export type DistressRequest = z.infer<typeof DistressRequest>;

/** The answer to an enrolment and to a renewal. NATS serves a certificate from the same CA as the HTTPS API. */
export const AgentIdentity = z.object({
  cluster: ClusterUid,
  machine: MachineName,
  natsUrls: z.array(z.string()),
  jwt: z.string(),
  issuedAt: Timestamp,
  expiresAt: Timestamp,
});
export type AgentIdentity = z.infer<typeof AgentIdentity>;
