import { buckets, type Sealed } from '@slipway/contracts';
import { count } from '@slipway/presentation';
import { describeHold, KEY_CHECK, KeyCopies, Keyring, listKeyHolders, readHold } from '@slipway/runtime';
import { Failure } from '../failure';
import { errorCode, fileFailure } from '../input/file-failure';
import { type Layout, layoutOf } from '../serve/data-directory';
import { type OutputFormat, printResult } from '../terminal/output';
import { type AccessOptions, type Admin, withAdmin } from './admin-access';
import { refuseUnfinishedImport } from './import-note';

/** Refuses a file that lacks the key in use. */
export function openKeyring({ masterKey }: Layout, check: Sealed | undefined): Keyring {
  let keyring: Keyring;
  try {
    keyring = new Keyring(masterKey);
  } catch (error) {
    throw errorCode(error) ? fileFailure('read', masterKey, error) : new Failure((error as Error).message);
  }
  if (!check || keyring.opens(KEY_CHECK, check)) return keyring;
  throw new Failure(`The store is under master key ${check.keyId}, which ${masterKey} lacks. Put that key back.`);
}

export async function readKeyCheck({ state }: Admin): Promise<Sealed> {
  const hold = await readHold(state);
  if (hold?.reason === 'importing') throw new Failure(describeHold(hold));
  const check = await state.bucket(buckets.secrets).read(KEY_CHECK);
  if (check) return check;
  throw new Failure('The store does not say which master key is in use. Start spec-store once, and try again.');
}

export async function masterKeyStatus(options: AccessOptions & { readonly output: OutputFormat }): Promise<void> {
  const layout = layoutOf(options.data);
  await refuseUnfinishedImport(options.data);
  const status = await withAdmin(options, async (admin) => {
    const { keyId: inUse } = await readKeyCheck(admin);
    const { ids } = openKeyring(layout, undefined);
    const copies = new KeyCopies(layout.keyCopies);
    const copied = await Promise.all((await copies.names()).map((name) => copies.readIfSound(name)));
    const copyIds = copied.flatMap((copy) => copy?.keyId ?? []);
    const recordIds = (await admin.state.bucket(buckets.secrets).list()).map(({ value }) => value.keyId);
    const keys = [...new Set([...ids, ...recordIds, ...copyIds])].map((id) => ({
      id,
      inFile: ids.includes(id),
      records: recordIds.filter((one) => one === id).length,
      copies: copyIds.filter((one) => one === id).length,
    }));
    return { inUse, keys, replicas: await listKeyHolders(admin.state) };
  });
  const lines = [
    ...status.keys.map(({ id, inFile, records, copies }) => {
      const marks = `${id === status.inUse ? ', in use' : ''}${inFile ? '' : ', NOT in the key file'}`;
      return `Key ${id}${marks}: ${count(records, 'record')}, ${count(copies, 'copied record')} in this directory`;
    }),
    ...status.replicas.map(({ replica, keys }) => `spec-store on ${replica} holds ${keys.join(' and ')}`),
  ];
  printResult(options.output, status, lines.join('\n'));
}
