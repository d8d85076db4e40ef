import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { debianPackages } from '@slipway/testbed';
import { stringify } from 'yaml';
import { eventually, guest, slipway } from './lab.fixture';

const NAMED_WITHIN_MS = 30_000;

/** Applies without preflight, which would catch several of these faults first. */
export async function start(cluster) {
  await slipway('apply', '-f', cluster.file, '--yes', '--skip-preflight');
  return cluster;
}

/**
 * Expects `describe` to give that code, cause and fix within 30 s of when the fault can be detected: now, or once the
 * group's machine has `logged` it, plus `graceMs`.
 */
export async function named(cluster, code, cause, fix, { group = 'control-plane', logged = '', graceMs = 0 } = {}) {
  if (logged) {
    const { name } = await eventually(
      async () => (await cluster.machineOf(group)) ?? Promise.reject(new Error(`No machine in ${group}`)),
    );
    const search = `until { journalctl --merge -t slipway-bootstrap -t slipway-agent; cat /var/log/pods/*/*/*; } 2>&1 | grep -q '${logged}'; do sleep 1; done`;
    await eventually(() => guest(name, 'timeout', '150', 'sh', '-c', search));
  }
  const began = Date.now();
  await eventually(async () => {
    const tree = await slipway('describe', cluster.name);
    const found = [...tree.matchAll(new RegExp(`\\(${code}\\): (.*)\\n.*Fix: (.*)`, 'g'))];
    if (!found.some(([, said, advice]) => cause.test(said) && fix.test(advice)))
      throw new Error(`No ${code} in:\n${tree}`);
  }, NAMED_WITHIN_MS + graceMs);
  process.stderr.write(`${cluster.name}: ${code} was named after ${((Date.now() - began) / 1_000).toFixed(1)} s\n`);
}

/** User data that writes these files before the bootstrap starts. */
export function bootFiles(files) {
  const written = Object.entries(files).map(([path, content]) => ({
    path,
    encoding: 'gz+b64',
    content: gzipSync(content).toString('base64'),
  }));
  return [
    { name: 'files', type: 'text/cloud-config', content: `#cloud-config\n${stringify({ write_files: written })}` },
  ];
}

/** Guests share the host's clock, so libfaketime shifts it for the bootstrap and all that it runs. */
export async function clockOffBy(offset) {
  const root = await debianPackages('bookworm', ['libfaketime']);
  return bootFiles({
    '/usr/lib/libfaketime.so.1': readFileSync(join(root, 'usr/lib/x86_64-linux-gnu/faketime/libfaketime.so.1')),
    '/etc/systemd/system/slipway-bootstrap.service.d/clock.conf': `[Service]\nEnvironment=LD_PRELOAD=/usr/lib/libfaketime.so.1 FAKETIME=${offset} FAKETIME_DONT_FAKE_MONOTONIC=1\n`,
  });
}
