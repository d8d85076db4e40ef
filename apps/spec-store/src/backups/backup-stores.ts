import { Injectable } from '@nestjs/common';
import { BackupStore, deriveKeys } from '@slipway/backups';
import { backupsOf, type ClusterDocument, digestOf, type EtcdBackups } from '@slipway/cluster-model';
import { buckets, type DeletedCluster, type StoreAccess } from '@slipway/contracts';
import { State } from '@slipway/runtime';
import { refusal } from '../refusals';
import { NamedSecrets } from '../secrets/named-secrets';
import { Recent } from './recent';
import { routeTo } from './route';

/** Where backups are, with the names of the secrets that open them. */
export type Source = Pick<DeletedCluster, 'backups' | 'trustedCAs'>;

/** Within the time for which the CLI waits for an answer. */
const STORE_DEADLINE_MS = 40_000;

export function sourceOf(document: ClusterDocument): Source | undefined {
  const settings = backupsOf(document);
  if (!settings) return undefined;
  const { intervalMs, retentionMs, ...backups } = settings;
  return { backups, trustedCAs: document.cluster.spec.trustedCAs };
}

export const noStore = (name: string) =>
  refusal(
    'Conflict',
    `The spec of cluster "${name}" has no backup store.`,
    'Set backups on its etcd cluster main, with backupStore, credentialsSecret and encryptionSecret.',
  );

/** Opens backup stores with the users' secrets. */
@Injectable()
export class BackupStores {
  private readonly stores = new Recent<BackupStore>(32);
  private readonly derived = new Recent<ReturnType<typeof deriveKeys>>(256);

  constructor(
    private readonly state: State,
    private readonly secrets: NamedSecrets,
  ) {}

  /** The store in the spec, or else that of the last deleted cluster of this name that had one. */
  async locate(name: string, document: ClusterDocument | undefined): Promise<Source> {
    const source = (document && sourceOf(document)) ?? (await this.state.bucket(buckets.deleted).read(name));
    if (source) return source;
    if (document) throw noStore(name);
    const message = `There is no cluster "${name}", and none of that name with a backup store was deleted here.`;
    throw refusal('NotFound', message, "Check the name, or give the cluster's spec with -f FILE.");
  }

  async accessTo({ backups, trustedCAs }: Source): Promise<StoreAccess> {
    const login = await this.secrets.readS3Login(named(backups, 'credentialsSecret'));
    return { location: backups.backupStore, endpoint: backups.endpoint, region: backups.region, ...login, trustedCAs };
  }

  async requireSecrets({ backups }: Source): Promise<void> {
    await this.secrets.readS3Login(named(backups, 'credentialsSecret'));
    await this.secrets.readValue(named(backups, 'encryptionSecret'));
  }

  /** A store remembers the manifests that it has listed. */
  async open(source: Source): Promise<BackupStore> {
    const access = await this.accessTo(source);
    return this.stores.get(digestOf(access), () => new BackupStore(access, routeTo(access.endpoint)));
  }

  async keysFor({ backups }: Source, salt: string): ReturnType<typeof deriveKeys> {
    const secret = await this.secrets.readValue(named(backups, 'encryptionSecret'));
    const key = digestOf([secret, salt]);
    return this.derived
      .get(key, () => deriveKeys(secret, salt))
      .catch((error: unknown) => {
        this.derived.forget(key);
        throw error;
      });
  }
}

/** Runs `work` against a deadline, and gives a refusal that names the store when that passes. */
export async function inTime<T>(
  { backups }: Source,
  work: (signal: AbortSignal) => Promise<T>,
  withinMs = STORE_DEADLINE_MS,
): Promise<T> {
  const signal = AbortSignal.timeout(withinMs);
  try {
    return await work(signal);
  } catch (error) {
    if (!signal.aborted) throw error;
    const message = `${backups.backupStore} did not answer in full within ${withinMs / 1000}s.`;
    throw refusal('BackupStoreUnreachable', message, "Check the endpoint, and the way to it from Slipway's host.");
  }
}

function named(backups: EtcdBackups, field: 'credentialsSecret' | 'encryptionSecret'): string {
  const name = backups[field];
  if (name === undefined) throw new Error(`a backup store was recorded without its ${field}`);
  return name;
}
