// Bundles the product into dist/ and the lab and the benchmarks into .build/. With arguments, builds only the named targets.
import { chmod, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { transform } from '@swc/core';
import { build } from 'esbuild';
import { buildBin, buildCompiledValidate } from './compiled-validate.mjs';
import { buildConsole } from './console.mjs';
import { embeddedPrograms } from './embedded-programs.mjs';
import { pureLibraries } from './pure-libraries.mjs';
import { swcOptions } from './swc-options.mjs';

const root = fileURLToPath(new URL('../..', import.meta.url));
const { version } = JSON.parse(await readFile(join(root, 'package.json'), 'utf8'));
const SERVICES = ['spec-store', 'renderer', 'rollout', 'vsphere-iso', 'addon-deployer'];

const decorators = {
  name: 'decorators',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      if (!/^\s*@[A-Z]\w*\(/m.test(source)) return { contents: source, loader: 'ts' };
      return { contents: (await transform(source, { ...swcOptions, filename: path })).code, loader: 'js' };
    });
  },
};

const shared = {
  absWorkingDir: root,
  tsconfig: 'tsconfig.base.json',
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  minifyWhitespace: true,
  lineLimit: 200,
  logLevel: 'warning',
  plugins: [embeddedPrograms, decorators],
  define: { __filename: 'import.meta.filename', 'process.env.SLIPWAY_BUILD_VERSION': JSON.stringify(version) },
  // CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  // Nest and ws load these only for features that Slipway does not use.
  external: [
    ...['@nestjs/websockets', '@nestjs/websockets/*', '@nestjs/platform-socket.io', 'class-transformer'],
    ...['class-validator', '@grpc/*', 'kafkajs', 'mqtt', 'ioredis', 'amqplib', 'amqp-connection-manager'],
    ...['@nats-io/transport-node', 'bufferutil', 'utf-8-validate'],
  ],
};

/** Builds beside the directory and swaps it in, so that a failed build leaves the last good one. */
async function buildInto(directory, fill) {
  mkdirSync(join(root, '.build'), { recursive: true });
  const staging = await mkdtemp(join(root, '.build', 'staging-'));
  try {
    await fill(staging);
    await chmod(staging, 0o755);
    await rm(join(root, directory), { recursive: true, force: true });
    await rename(staging, join(root, directory));
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

const targets = {
  product: () =>
    buildInto('dist', async (outdir) => {
      const split = { ...shared, outdir, splitting: true, chunkNames: 'chunks/[name]-[hash]' };
      await Promise.all([
        build({ ...split, entryPoints: { slipway: 'apps/cli/src/start.ts' } }),
        buildCompiledValidate(shared, outdir),
        buildBin(shared, outdir),
        buildConsole(root, join(outdir, 'console')),
        // Not split: chunks may load before reflect-metadata, which Nest needs first.
        build({
          ...shared,
          outdir,
          entryPoints: Object.fromEntries(SERVICES.map((name) => [name, `apps/${name}/src/main.ts`])),
        }),
        build({
          ...shared,
          entryPoints: ['apps/node-agent/src/main.ts'],
          outfile: join(outdir, 'node-agent.mjs'),
          // Every new machine waits for the agent to load, and keeps it in memory.
          keepNames: false,
          plugins: [...shared.plugins, pureLibraries],
          inject: ['tools/build/zod-without-jit.mjs'],
          external: [
            ...shared.external,
            '@nestjs/platform-express',
            '@nestjs/microservices',
            '@nestjs/microservices/*',
          ],
        }),
      ]);
      for (const name of ['slipway.js', 'slipway.cjs']) await chmod(join(outdir, name), 0o755);
    }),
  bench: () =>
    buildInto('.build/bench', (outdir) =>
      build({
        ...shared,
        outdir,
        entryPoints: { bench: 'tools/bench/src/main.ts', 'in-lab': 'tools/bench/src/lab/in-lab.ts' },
      }),
    ),
  lab: () =>
    buildInto('.build/lab', (outdir) => build({ ...shared, outdir, entryPoints: { lab: 'tools/lab/src/main.ts' } })),
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(targets);
await Promise.all(names.map((name) => targets[name]()));
