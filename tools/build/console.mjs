import { readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

const SOURCE = 'apps/console/src';
const LINK = /(?<=(?:src|href)=")\.\/([^"]+)/g;

/** Bundles each file that index.html links to, and writes that page with their new names. */
export async function buildConsole(root, outdir) {
  const page = await readFile(join(root, SOURCE, 'index.html'), 'utf8');
  const { metafile } = await build({
    absWorkingDir: root,
    tsconfig: 'apps/console/tsconfig.json',
    entryPoints: [...page.matchAll(LINK)].map(([, path]) => `${SOURCE}/${path}`),
    outdir: join(outdir, 'assets'),
    entryNames: '[name]-[hash]',
    loader: { '.svg': 'copy' },
    bundle: true,
    splitting: true,
    format: 'esm',
    target: ['chrome123', 'firefox128', 'safari17.5'],
    minify: true,
    metafile: true,
    logLevel: 'warning',
  });
  const builtFrom = (source) => Object.entries(metafile.outputs).find(([, { inputs }]) => source in inputs)[0];
  const linked = page.replace(LINK, (_, path) => `assets/${basename(builtFrom(`${SOURCE}/${path}`))}`);
  await writeFile(join(outdir, 'index.html'), linked);
}
