import { chmod, lstat, mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import type { Download } from '@slipway/cluster-model';
import { messageOf, Refusal } from '@slipway/contracts';
import { type Pass, sideBySide } from '../apply/pass';
import { oweRestarts } from '../apply/put-files';
import { exists, flush, listDirectory, makeDirectory, readText, stagingPath, writeDurably } from '../host/files';
import { type Host, outputOf } from '../host/host';
import { readSystemCAs } from '../host/system-cas';
import { backoffMs } from '../loop/loop';
import { STATE_DIRECTORY } from '../state/stored';
import { fetchFile } from './fetch-file';

const ATTEMPTS = 4;

/** Lists the installed files, one a line. A template that comes with them may leave it empty. */
const markerOf = ({ sha256 }: Download) => `${STATE_DIRECTORY}/downloads/${sha256}`;

export async function installDownloads(pass: Pass): Promise<void> {
  const missing = pass.bundle.downloads.filter((download) => !isInstalled(pass.host, download));
  await sideBySide(missing.map((download) => installDownload(pass, download)));
}

function isInstalled(host: Host, download: Download): boolean {
  const files = readText(host, markerOf(download))?.split('\n');
  if (!files?.every((path) => path === '' || exists(host, path))) return false;
  const { install } = download;
  return install.kind === 'program' ? exists(host, install.path) : listDirectory(host, install.directory).length > 0;
}

async function installDownload(pass: Pass, download: Download): Promise<void> {
  const { host } = pass;
  const { install, name } = download;
  const directory = install.kind === 'program' ? dirname(install.path) : install.directory;
  const work = stagingPath(join(directory, download.sha256));
  const clear = () => rm(host.path(work), { recursive: true, force: true });
  await makeDirectory(host, directory);
  await clear();
  await mkdir(host.path(work), { mode: 0o700 });
  try {
    const file = join(work, 'download');
    await fetchChecked(pass, download, file);
    if (install.kind === 'program') await chmod(host.path(file), 0o755);
    const moves = install.kind === 'program' ? [{ from: file, to: install.path }] : await unpack(pass, file, directory);
    const targets = moves.map(({ to }) => to);
    await oweRestarts(pass, targets);
    await sideBySide(moves.map((move) => moveInto(host, move)));
    for (const parent of new Set(targets.map((target) => dirname(target)))) await flush(host, parent);
    await writeDurably(host, { path: markerOf(download), content: targets.join('\n'), mode: 0o644 });
    host.log(`Installed ${name}`);
  } finally {
    await clear();
  }
}

/** A rename replaces even a program that is running, and never shows half of one. */
async function moveInto(host: Host, { from, to }: { from: string; to: string }): Promise<void> {
  if ((await lstat(host.path(from))).isFile()) await flush(host, from);
  await makeDirectory(host, dirname(to));
  await rename(host.path(from), host.path(to));
}

async function unpack({ host, signal }: Pass, archive: string, directory: string) {
  const tree = join(dirname(archive), 'tree');
  await mkdir(host.path(tree));
  const argv = ['tar', '-xzf', host.path(archive), '--no-same-owner', '-C', host.path(tree)];
  await outputOf(host, argv, { signal, timeoutMs: 600_000 });
  const moves = [];
  for (const name of await readdir(host.path(tree), { recursive: true })) {
    const from = join(tree, name);
    if (!(await lstat(host.path(from))).isDirectory()) moves.push({ from, to: join(directory, name) });
  }
  return moves;
}

async function fetchChecked(pass: Pass, download: Download, file: string): Promise<void> {
  const { name, url, sha256 } = download;
  const found = await fetchPersistently(pass, download, file);
  if (found === sha256) return;
  throw new Refusal({
    code: 'ChecksumMismatch',
    message: `Refusing ${name} from ${url}: its SHA-256 is ${found}, not ${sha256}.`,
    fix: "Put the right file on the mirror, or correct the spec's assets.fileHashes.",
  });
}

async function fetchPersistently({ host, bundle, signal }: Pass, { name, url }: Download, file: string) {
  const system = readSystemCAs(host);
  const caFile = host.path(join(dirname(file), 'cas.crt'));
  await writeFile(caFile, [...bundle.trustedCAs, ...(system.length > 0 ? system : rootCertificates)].join('\n'));
  for (let attempt = 1; ; attempt++) {
    try {
      return await fetchFile(host, url, host.path(file), { caFile, proxy: bundle.proxy, signal });
    } catch (error) {
      if (attempt === ATTEMPTS) {
        throw new Refusal({
          code: 'DownloadFailed',
          message: `Cannot fetch ${name} from ${url}: ${messageOf(error)}.`,
          fix: "Check that the file is there, and the spec's assets.fileRepository, trustedCAs and egressProxy.",
        });
      }
      await sleep(backoffMs(attempt, 1_000), undefined, { signal });
    }
  }
}
