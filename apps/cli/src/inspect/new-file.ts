import { randomBytes } from 'node:crypto';
import { access, constants, copyFile, link, lstat, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Failure } from '../failure';
import { errorCode, fileFailure } from '../input/file-failure';

/** What `link` says on a file system without hard links, such as a USB stick's. */
const NO_LINKS = ['EPERM', 'ENOTSUP', 'ENOSYS'];

/** Finds what it can before the contents are made. */
export async function checkNewFile(path: string): Promise<void> {
  if (await lstat(path).catch(() => undefined)) throw new Failure(`${path} exists. Give another path with --out.`);
  await access(dirname(path), constants.W_OK).catch((error: unknown) => {
    throw fileFailure('write', path, error);
  });
}

/** The file appears whole or not at all, takes the place of no other, and only its owner can read it. */
export async function writeNewFile(path: string, contents: Buffer): Promise<void> {
  const draft = join(dirname(path), `.slipway-${randomBytes(4).toString('hex')}.partial`);
  try {
    await writeFile(draft, contents, { flag: 'wx', mode: 0o600, flush: true });
    await link(draft, path).catch((error: unknown) => {
      if (!NO_LINKS.includes(errorCode(error) ?? '')) throw error;
      return copyFile(draft, path, constants.COPYFILE_EXCL);
    });
  } catch (error) {
    throw fileFailure('write', path, error);
  } finally {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}
