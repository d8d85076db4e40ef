import { Injectable } from '@nestjs/common';
import { buckets, type Plan, type SecretValue } from '@slipway/contracts';
import { State } from '@slipway/runtime';
import { ClusterRecords, type StoredCluster } from '../clusters/cluster-records';
import { ClusterKeys } from '../secrets/cluster-keys';
import { NamedSecrets } from '../secrets/named-secrets';
import { secretsNamedBy } from '../secrets/secret-names';
import { privateValuesOf } from './private-values';
import { buildRedaction, type Redact } from './redaction';

function valuesOf(secret: SecretValue | undefined): string[] {
  if (!secret) return [];
  if ('password' in secret) return [secret.password, `${secret.username}:${secret.password}`];
  return 'value' in secret ? [secret.value] : [secret.secretAccessKey];
}

/** Those that the cluster's machines may be running. */
export const revisionsIn = ({ head }: StoredCluster, plan: Plan | undefined) =>
  new Set([head.value, ...(plan?.machines ?? [])].map(({ revision }) => revision));

/** Gathers what must not leave in a cluster's logs. It fails if any of that cannot be read. */
@Injectable()
export class Redactions {
  constructor(
    private readonly state: State,
    private readonly records: ClusterRecords,
    private readonly secrets: NamedSecrets,
    private readonly keys: ClusterKeys,
  ) {}

  async of(cluster: StoredCluster): Promise<Redact> {
    return this.under(cluster, await this.state.bucket(buckets.plans).read(cluster.uid));
  }

  async under(cluster: StoredCluster, plan: Plan | undefined): Promise<Redact> {
    const [{ uid }, revisions] = [cluster, revisionsIn(cluster, plan)];
    const specs = await Promise.all([...revisions].map((revision) => this.records.documentOf(uid, revision)));
    const names = new Set(specs.flatMap(secretsNamedBy));
    const secrets = await Promise.all([...names].map((name) => this.secrets.read(name)));
    const { atRestKey, serviceAccountKey } = await this.keys.readFor(uid, plan?.era);
    return buildRedaction([
      atRestKey,
      serviceAccountKey,
      ...secrets.flatMap(valuesOf),
      ...specs.flatMap(privateValuesOf),
    ]);
  }
}
