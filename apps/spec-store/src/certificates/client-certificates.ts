import { Injectable } from '@nestjs/common';
import { endpointUrl } from '@slipway/cluster-model';
import type { ApiToken, ClusterCredentials, CredentialsRequest } from '@slipway/contracts';
import type { Subject } from '@slipway/pki';
import { endOf } from '../access/reach';
import { ClusterRecords, type StoredCluster } from '../clusters/cluster-records';
import { ClusterKeys } from '../secrets/cluster-keys';
import { signForCaller } from './sign';

const SERVICE_LIFETIME_MS = 3_600_000;

const SERVICE_GROUPS = { rollout: [], 'addon-deployer': ['system:masters'] };

/** Short-lived access to a cluster's API. Kubernetes cannot revoke a certificate. */
@Injectable()
export class ClientCertificates {
  constructor(
    private readonly records: ClusterRecords,
    private readonly keys: ClusterKeys,
  ) {}

  async forService(service: keyof typeof SERVICE_GROUPS, uid: string, publicKey: string) {
    await this.records.byUid(uid);
    const subject = { commonName: `slipway:${service}`, organizations: SERVICE_GROUPS[service] };
    return this.sign(uid, publicKey, subject, SERVICE_LIFETIME_MS);
  }

  async forUser(cluster: StoredCluster, caller: ApiToken, request: CredentialsRequest): Promise<ClusterCredentials> {
    const user = `slipway:user:${caller.name}`;
    const subject = { commonName: user, organizations: ['system:masters'] };
    const lifetimeMs = Math.min(request.lifetimeSeconds * 1_000, endOf(caller) - Date.now());
    const signed = await this.sign(cluster.uid, request.publicKey, subject, lifetimeMs);
    return { server: endpointUrl(cluster.document.cluster), user, ...signed };
  }

  private async sign(uid: string, publicKey: string, subject: Omit<Subject, 'usages'>, lifetimeMs: number) {
    const authority = (await this.keys.read(uid)).authorities.kubernetes;
    const signed = await signForCaller(authority, publicKey, { ...subject, usages: ['client'] }, lifetimeMs);
    return { ca: authority.certificate, ...signed };
  }
}
