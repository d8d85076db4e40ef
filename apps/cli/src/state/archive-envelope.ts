import { createHash, randomBytes } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { decryptSnapshot, deriveKeys, encryptSnapshot, keyCheckOf, subkey } from '@slipway/backups';
import { Refusal } from '@slipway/contracts';
import { Failure } from '../failure';

/** docs/formats.md describes the bytes. The magic and the number's place are the same in every format. */
export const FORMAT = 1;
const MAGIC = Buffer.from('SLIPWAY STATE\n');
const SALT_AT = MAGIC.length + 2;
const CHECK_AT = SALT_AT + 16;
const SUM_AT = CHECK_AT + 8;
const HEADER_BYTES = SUM_AT + 8;

const sumOf = (header: Buffer) => createHash('sha256').update(header.subarray(0, SUM_AT)).digest().subarray(0, 8);

/** Keyboards differ in how they compose an accented letter. */
async function keyFrom(passphrase: string, header: Buffer): Promise<string> {
  const salt = header.subarray(SALT_AT, CHECK_AT).toString('base64');
  return (await deriveKeys(passphrase.normalize('NFC'), salt)).dataKey;
}

const bodyKey = (key: string, header: Buffer) => subkey(key, 'state', header);

export const damaged = (path: string) =>
  new Failure(`${path} is damaged: it was cut short or changed. Copy it again, or use another export.`);

export async function* encryptArchive(passphrase: string, plain: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const header = Buffer.alloc(HEADER_BYTES);
  header.set(MAGIC);
  header.writeUInt16BE(FORMAT, MAGIC.length);
  header.set(randomBytes(CHECK_AT - SALT_AT), SALT_AT);
  const key = await keyFrom(passphrase, header);
  header.set(keyCheckOf(key), CHECK_AT);
  header.set(sumOf(header), SUM_AT);
  yield header;
  yield* encryptSnapshot(bodyKey(key, header), plain);
}

export async function isArchive(file: FileHandle): Promise<boolean> {
  return (await file.read(Buffer.alloc(MAGIC.length), 0, MAGIC.length, 0)).buffer.equals(MAGIC);
}

async function readHeader(file: FileHandle, path: string): Promise<Buffer> {
  const { buffer: header, bytesRead } = await file.read(Buffer.alloc(HEADER_BYTES), 0, HEADER_BYTES, 0);
  if (!(await isArchive(file))) {
    throw new Failure(`${path} is not an export of Slipway's state. Give a file that \`slipway state export\` wrote.`);
  }
  const format = header.readUInt16BE(MAGIC.length);
  if (format > FORMAT) {
    throw new Failure(
      `${path} has format ${format}, and this release reads up to ${FORMAT}. Use the release that wrote it, or a later one.`,
    );
  }
  // With the sum right, a key that fails its check can only come from another passphrase.
  if (bytesRead < HEADER_BYTES || !sumOf(header).equals(header.subarray(SUM_AT))) throw damaged(path);
  return header;
}

async function* bodyOf(file: FileHandle): AsyncGenerator<Buffer> {
  for (let position = HEADER_BYTES; ;) {
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.allocUnsafe(1 << 18), position });
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

/** Gives a function that decrypts from the start. Each piece is proven before it is given, the whole at its end. */
export async function unlockArchive(file: FileHandle, path: string, passphrase: () => Promise<string>) {
  const header = await readHeader(file, path);
  const key = await keyFrom(await passphrase(), header);
  if (!keyCheckOf(key).equals(header.subarray(CHECK_AT, SUM_AT))) {
    throw new Failure(`The passphrase does not open ${path}. Give the one that it was exported with.`);
  }
  return async function* decrypt(): AsyncGenerator<Buffer> {
    try {
      yield* decryptSnapshot(bodyKey(key, header), bodyOf(file));
    } catch (error) {
      throw error instanceof Refusal ? damaged(path) : error;
    }
  };
}
