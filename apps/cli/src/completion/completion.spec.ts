import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { hostTool } from '@slipway/testbed';
import fc from 'fast-check';
import { CLI, isolated, scratch, slipway } from '../cli.fixture';
import { buildProgram } from '../commands/program';
import { machine, status } from '../progress/status.fixture';
import { json, lines, standIn } from '../server/stand-in.fixture';
import { splitWords } from './split-words';
import { suggest } from './suggest';

it.each<[string, unknown]>([
  ['', expect.arrayContaining(['apply', 'completion', 'help'])],
  ['', expect.not.arrayContaining(['__complete'])],
  ['get ', ['clusters', 'machines', 'addons', 'backups', 'help']],
  ['get cluster -o ', ['text', 'json', 'wide', 'name']],
  ['token create --role=v', ['viewer', 'operator', 'admin']],
  ['completion ', ['bash', 'zsh', 'fish']],
  ['pause prod ', ['--output', '--help']],
  ['apply -f ', 'files'],
  ['assets -f ', 'files'],
  ['render --out ', 'directories'],
  ['init --folder ', []],
  ['audit --cluster ', { kind: 'cluster' }],
  ['logs -f ', { kind: 'cluster' }],
  ["logs --tail 5 'prod' ", { kind: 'machine', cluster: 'prod' }],
  ['logs prod -ojson w1 -fu ', { kind: 'unit', cluster: 'prod', machine: 'w1' }],
])('suggests for `slipway %s`', (line, expected) => {
  const { source } = suggest(buildProgram('test'), splitWords(line));
  expect(Array.isArray(source) ? source.map(({ value }) => value) : source).toEqual(expected);
});

it('reads back any word, however it was quoted', () => {
  const word = fc.string({ unit: fc.constantFrom(...'a $`\'"\\*é'), minLength: 1 });
  const forms = (text) => [
    `'${text.replaceAll("'", "'\\''")}'`,
    `"${text.replace(/["\\$`]/g, '\\$&')}"`,
    text.replace(/./g, '\\$&'),
  ];
  const property = fc.property(word, (text) => expect(splitWords(forms(text).join('  '))).toEqual([text, text, text]));
  fc.assert(property, { seed: 1 });
});

it.each([
  ['refuses', json({}, 500)],
  ['never answers', () => undefined],
])('offers nothing, silently, when the server %s', async (_, answer) => {
  const result = await slipway(['__complete', '--', 'slipway wait '], { env: (await standIn([answer])).env });
  expect(result).toEqual({ status: 0, stdout: 'words\n', stderr: '' });
});

const SHELLS = {
  bash: { flags: '--norc', setUp: 'source <(slipway completion bash)' },
  zsh: {
    flags: '-f',
    setUp: `module_path=($ZSH_ROOT/usr/lib/*/zsh/*(/)); fpath=($ZSH_ROOT/usr/share/zsh/functions/**/*(/))
      autoload compinit; compinit -u -D; source <(slipway completion zsh)`,
  },
  fish: {
    flags: '--no-config',
    setUp: 'set fish_function_path $FISH_ROOT/usr/share/fish/functions; slipway completion fish | source',
  },
};

/** What is typed before a Tab, and the last word that the program then gets. */
const TYPED = [
  ['get clusters --output=wi', '--output=wide'],
  ['apply -f spec', 'spec file.yaml'],
  ['render --out sp', 'spare'],
  ['logs first ', 'w1'],
  ['logs first w1 -u a:', 'a:b\\x2dc'],
];

describe.each(Object.keys(SHELLS))('%s', (shell: any) => {
  let command = shell;
  beforeAll(async () => {
    if (shell !== 'bash') command = (await hostTool(shell)).command;
  }, 300_000);

  it('completes at a Tab, and takes names as text', async () => {
    const answer = (response) =>
      response.req.url.includes('/logs')
        ? lines({ event: 'units', units: ['a:b\\x2dc', 'other'] })(response)
        : json(status({ machines: [machine('w1', 'Ready'), machine('$(echo w2)', 'Ready')] }))(response);
    const { env } = await standIn([answer]);
    const [home, cwd] = [scratch(), scratch()];
    mkdirSync(join(cwd, 'spare'));
    writeFileSync(join(cwd, 'spec file.yaml'), '');
    // A finished line is written down in place of being run.
    const program = `#!/bin/sh
      case $1 in completion|__complete) exec '${process.execPath}' '${CLI}' "$@";; esac
      for word; do :; done; printf '%s\\n' "\${word%/}" >> '${home}/got'; echo finished 2`;
    writeFileSync(join(home, 'slipway'), program, { mode: 0o755 });
    writeFileSync(join(home, 'set-up'), `${SHELLS[shell].setUp}\necho finished 2\n`);

    const own = {
      HOME: home,
      XDG_DATA_HOME: home,
      PATH: `${home}:${process.env.PATH}`,
      SHELL: '/bin/sh',
      TERM: 'xterm',
    };
    const terminal = spawn(
      'script',
      ['-qc', `stty cols 200 rows 50; exec '${command}' ${SHELLS[shell].flags}`, '/dev/null'],
      {
        cwd,
        env: { ...isolated(env), ...own },
        timeout: 50_000,
      },
    );
    const keys = [...TYPED.map(([line]) => `slipway ${line}\t\n`), 'exit\n'];
    let [screen, typed] = ['', 0];
    terminal.stdout.setEncoding('utf8').on('data', (text) => {
      screen += text;
      if (screen.split('finished 2').length - 1 > typed) terminal.stdin.write(keys[typed++]);
    });
    terminal.stdin.write(`source ${home}/set-up\n`);
    await once(terminal, 'close');
    const got = existsSync(join(home, 'got')) ? readFileSync(join(home, 'got'), 'utf8') : screen;
    expect(got).toBe(TYPED.map(([, word]) => `${word}\n`).join(''));
  });
});
