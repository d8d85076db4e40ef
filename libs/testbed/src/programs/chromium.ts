import { readdir, symlink, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { cached, fingerprint } from '../cache';
import { debianPackages } from '../debian/packages';
import { findOnPath } from '../run';

const LIBRARIES = ['lib/x86_64-linux-gnu', 'usr/lib/x86_64-linux-gnu', 'usr/lib/x86_64-linux-gnu/pulseaudio'];

/** Without these, Chromium calls its maker's servers at every start. */
export const QUIET_CHROMIUM_FLAGS = [
  ...['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync'],
  ...['--disable-background-networking', '--disable-component-update'],
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

/** The machine's own Chromium, or else Debian 12's, unpacked with its libraries and a font. */
export async function chromiumBinary(): Promise<string> {
  return findOnPath('chromium') ?? join(await unpackedChromium(), 'chromium');
}

async function unpackedChromium(): Promise<string> {
  const root = await debianPackages('bookworm', ['chromium', 'fonts-dejavu-core'], { withDependencies: true });
  const script = [
    '#!/bin/sh',
    'export LD_LIBRARY_PATH="${0%/*}" FONTCONFIG_FILE="${0%/*}/fonts.conf"',
    `exec "\${0%/*/*}/${basename(root)}/usr/lib/chromium/chromium" "$@"\n`,
  ].join('\n');
  return cached(`tool-chromium-${fingerprint(script)}`, async (directory) => {
    // Chromium starts itself again, so it must run on the machine's loader, and that needs the machine's C library.
    const taken = new Set(
      (await librariesIn(await debianPackages('bookworm', ['libc6']))).map((path) => basename(path)),
    );
    for (const path of await librariesIn(root)) {
      if (!taken.has(basename(path))) await symlink(join('..', basename(root), path), join(directory, basename(path)));
      taken.add(basename(path));
    }
    const fonts = `<dir prefix="relative">../${basename(root)}/usr/share/fonts</dir><cachedir prefix="xdg">fontconfig</cachedir>`;
    await writeFile(join(directory, 'fonts.conf'), `<fontconfig>${fonts}</fontconfig>\n`);
    await writeFile(join(directory, 'chromium'), script, { mode: 0o755 });
  });
}

async function librariesIn(root: string): Promise<string[]> {
  const lists = LIBRARIES.map(async (directory) => {
    const names = await readdir(join(root, directory)).catch(() => []);
    return names.filter((name) => /\.(so|chk)\b/.test(name)).map((name) => join(directory, name));
  });
  return (await Promise.all(lists)).flat();
}
