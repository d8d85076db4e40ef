import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { type SecretSummary, SecretValue } from '@slipway/contracts';
import { ClusterRecords } from '../clusters/cluster-records';
import { Rechecks } from '../clusters/rechecks';
import { refusal } from '../refusals';
import { secretsNamedBy } from './secret-names';
import { Vault } from './vault';

const PARENT = 'named';

const keyOf = (name: string) => `${PARENT}.${name}`;

/** The secrets that users set and specs name. They belong to no cluster, and outlive every one. */
@Injectable()
export class NamedSecrets {
  constructor(
    private readonly vault: Vault,
    private readonly records: ClusterRecords,
    private readonly rechecks: Rechecks,
  ) {}

  /** After a crash between the value and the rechecks, addon-deployer's drift timer still finds the new value. */
  async set(name: string, value: SecretValue): Promise<SecretSummary> {
    // A record that cannot be opened is replaced like any other.
    const before = await this.read(name).catch(() => undefined);
    if (!isDeepStrictEqual(before, value)) {
      await this.vault.write(keyOf(name), value);
      const users = (await this.records.all()).filter(({ document }) => secretsNamedBy(document).includes(name));
      await Promise.all(users.map(({ uid }) => this.rechecks.request(uid)));
    }
    return { name, keys: Object.keys(value) };
  }

  async list(): Promise<SecretSummary[]> {
    const entries = await this.vault.sealed.list(PARENT);
    return entries
      .map(({ key, value }): SecretSummary => {
        const name = key.slice(keyOf('').length);
        try {
          return { name, keys: Object.keys(SecretValue.parse(this.vault.unseal(key, value))) };
        } catch {
          return { name, keys: [], damaged: true };
        }
      })
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  async read(name: string): Promise<SecretValue | undefined> {
    return SecretValue.optional().parse(await this.vault.read(keyOf(name)));
  }

  async readLogin(name: string): Promise<{ username: string; password: string }> {
    const value = await this.read(name);
    if (value && 'username' in value) return value;
    throw missing(name, value, 'username and password', 'a username and a password');
  }

  async readS3Login(name: string): Promise<{ accessKeyId: string; secretAccessKey: string }> {
    const value = await this.read(name);
    if (value && 'accessKeyId' in value) return value;
    throw missing(name, value, 'accessKeyId and secretAccessKey');
  }

  async readValue(name: string): Promise<string> {
    const value = await this.read(name);
    if (value && 'value' in value) return value.value;
    throw missing(name, value, 'value', 'a value');
  }
}

function missing(name: string, found: SecretValue | undefined, keys: string, wanted = keys) {
  return refusal(
    'SecretMissing',
    found ? `The secret "${name}" holds no ${keys}.` : `The secret "${name}" is not set.`,
    `Run \`slipway secret set ${name}\` and give ${wanted}.`,
  );
}
