import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { inShell, MINIMAL, scratch, slipway } from './cli.fixture';

const spec = readFileSync(MINIMAL, 'utf8');
const VALID = { status: 0, stdout: 'Cluster first is valid: 3 machines in 2 groups.\n', stderr: '' };

it("prints the package's version", async () => {
  const { version } = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'));
  expect(await slipway(['--version'])).toEqual({ status: 0, stdout: `${version}\n`, stderr: '' });
});

it('prints help on standard output', async () => {
  const examples = expect.stringContaining('Examples:\n  slipway secret set');
  expect(await slipway(['secret', 'set', '--help'])).toEqual({ status: 0, stdout: examples, stderr: '' });
});

it.each([
  [[], 2, 'Usage:'],
  [['valdate'], 2, 'Did you mean validate?'],
  [['validate'], 2, '--file'],
  [['validate', '-f', MINIMAL, 'extra.yaml'], 2, 'too many arguments'],
  [['validate', '-f', MINIMAL, '-o', 'xml'], 2, 'text, json'],
  [['render', '-f', MINIMAL, '--out', ''], 2, 'must not be empty'],
  [['get', 'machines'], 2, 'cluster'],
  [['wait', 'first', '--timeout', '30'], 2, '90s, 30m'],
  [['kubeconfig', 'first', '--lifetime', '48h'], 2, '1m to 24h'],
  [['serve', '--port', '70000'], 2, '1 to 65535'],
  [['login', 'http://127.0.0.1:1'], 2, 'HTTPS'],
  [['login', 'https://127.0.0.1:1', '--ca-file', MINIMAL], 1, 'not a PEM certificate'],
  [['login', 'https://127.0.0.1:1'], 1, 'no token in standard input'],
  [['validate', '-f', 'absent.yaml'], 1, 'Cannot read absent.yaml: there is no such file'],
  [['validate', '-f', '.'], 1, 'holds no .yaml'],
  [['get', 'clusters'], 1, 'slipway login'],
])('refuses %j with status %i', async (args, status, words) => {
  const result = await slipway(args, { cwd: scratch() });
  expect(result).toEqual({ status, stdout: '', stderr: expect.stringContaining(words) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

describe('validate', () => {
  it('reads standard input, in UTF-16 too', async () => {
    expect(await slipway(['validate', '-f', '-'], { input: Buffer.from(`\ufeff${spec}`, 'utf16le') })).toEqual(VALID);
  });

  it('reads several files or their directory', async () => {
    const cwd = scratch();
    const names = ['c.yaml', 'b.yml', 'a.yaml'];
    spec.split('\n---\n').forEach((text, index) => writeFileSync(join(cwd, names[index]), text));
    for (const other of ['README.md', '.#a.yaml']) writeFileSync(join(cwd, other), '{ not a spec');
    expect(await slipway(['validate', ...names.flatMap((name) => ['-f', name])], { cwd })).toEqual(VALID);
    expect(await slipway(['validate', '-f', '.', '-f', './a.yaml'], { cwd })).toEqual(VALID);
  });

  it('lists every problem at its line, and as JSON', async () => {
    const input = spec.replace('cpus: 4', 'cpus: many').replace('memory: 8Gi', 'memory: lots');
    const line = input.split('\n').indexOf('  cpus: many') + 1;
    const { status, stdout, stderr } = await slipway(['validate', '-f', '-', '-o', 'json'], { input });
    expect(status).toBe(1);
    expect(stderr).toMatch(new RegExp(`^<stdin>:${line}:\\d+: spec.cpus: .+\n<stdin>:${line + 1}:\\d+: spec.memory: `));
    expect(JSON.parse(stdout)).toMatchObject({ valid: false, problems: [{ line }, { line: line + 1 }] });
  });
});

it('is quiet when its reader has left', async () => {
  const result = await inShell('set -o pipefail; "$@" | true', ['validate', '-f', MINIMAL]);
  expect(result).toEqual({ status: 0, stdout: '', stderr: '' });
});

it('fails when its result cannot be written', async () => {
  expect(await inShell('"$@" > /dev/full', ['validate', '-f', MINIMAL])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^Cannot write to standard output.*\n$/),
  });
});
