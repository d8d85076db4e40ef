import { AddonSecret } from '@slipway/cluster-model';
import * as z from 'zod';
import { ClusterUid, Digest, MachineRef, Timestamp } from '../names';
import type { ServiceName } from '../services';
import { vcenterPreflight } from './preflight';
import { addonDryRun } from './addons';
import { serviceRequest } from './request';

const toStore = (caller: ServiceName, verb: string) =>
  ({ caller, responder: 'spec-store', subject: `store.v1.${caller}.${verb}`, timeoutMs: 10_000 }) as const;

/** The login that the cluster's current revision names. */
export const vcenterLogin = serviceRequest({
  ...toStore('vsphere-iso', 'vcenter-login'),
  request: z.object({ cluster: ClusterUid }),
  reply: z.object({ username: z.string(), password: z.string() }),
});

/** What a planned machine's ISO needs. Ask when the VM is about to start: the token is short-lived. */
export const enrolmentToken = serviceRequest({
  ...toStore('vsphere-iso', 'enrolment-token'),
  request: MachineRef,
  reply: z.object({
    serverUrl: z.string(),
    caCertificate: z.string(),
    token: z.string(),
    agentDigest: Digest,
    /** For `DistressRequest`. */
    distressKey: z.string().optional(),
    expiresAt: Timestamp,
  }),
});

const clientCertificate = {
  /** `publicKey` is a P-256 key as SPKI PEM. */
  request: z.object({ cluster: ClusterUid, publicKey: z.string() }),
  reply: z.object({ ca: z.string(), certificate: z.string(), expiresAt: Timestamp }),
};

/** For the user `slipway:rollout`, whose rights the built-in RBAC add-on gives. */
export const rolloutCertificate = serviceRequest({ ...toStore('rollout', 'certificate'), ...clientCertificate });

/** For the user `slipway:addon-deployer` in `system:masters`, since it applies the first RBAC rules. */
export const addonCertificate = serviceRequest({ ...toStore('addon-deployer', 'certificate'), ...clientCertificate });

/** The values for one Secret of an add-on, by its keys. Only of secrets that the current revision names for add-ons. */
export const addonSecretValues = serviceRequest({
  ...toStore('addon-deployer', 'secret-values'),
  request: z.object({ cluster: ClusterUid, keys: AddonSecret.shape.keys }),
  /** `version` changes with the values. It is keyed, so no guess at a value can be tried against it. */
  reply: z.object({ values: z.record(z.string(), z.string()), version: z.string() }),
});

export const SERVICE_REQUESTS = [
  addonDryRun,
  vcenterLogin,
  enrolmentToken,
  rolloutCertificate,
  addonCertificate,
  addonSecretValues,
  vcenterPreflight,
];
