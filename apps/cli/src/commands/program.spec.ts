import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { SERVICES } from '@slipway/contracts';
import { splitWords } from '../completion/split-words';
import { buildProgram } from './program';

const below = (command) =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter((one) => one.parent);
const treeOf = (command) => [command, ...below(command).flatMap(treeOf)];
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());

function examplesOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const section = /\nExamples:\n(.+?)(\n\n|\n$)/s.exec(help)?.[1] ?? '';
  return section
    .replaceAll('\\\n', '')
    .split('\n')
    .map((line) => line.trim());
}

/** Parses as the CLI does, with no action run, and gives the command that was reached. */
function parse(example) {
  const program = buildProgram('test');
  let reached;
  for (const command of treeOf(program).filter((one) => one.commands.length === 0)) {
    command.action(() => (reached = pathOf(command)));
  }
  program.parse(splitWords(example.replace(/ +[<>|#] .*/, '')).slice(1), { from: 'user' });
  return reached;
}

it.each(treeOf(buildProgram('test')).map((command) => [pathOf(command), command]))(
  '`%s --help` has examples of that command, which parse',
  (path, command) => {
    for (const example of examplesOf(command)) {
      expect(example).toMatch(/^slipway /);
      expect(`${parse(example)} `.startsWith(`${path} `)).toBe(true);
    }
  },
);

it('offers the services that there are', () => {
  const serve = buildProgram('test').commands.find((command) => command.name() === 'serve');
  expect(serve.registeredArguments[0].argChoices).toEqual(SERVICES);
});

// terminal/pty.spec.ts shows on a terminal that these two obey it.
it('reads NO_COLOR in one place, and writes colour only where that is passed', () => {
  const sources = (readdirSync('apps/cli/src', { recursive: true }) as string[]).filter((path) =>
    /^[^.]+\.ts$/.test(path),
  );
  const having = (pattern) => sources.filter((path) => pattern.test(readFileSync(`apps/cli/src/${path}`, 'utf8')));
  expect(having(/env\.NO_COLOR/)).toEqual(['progress/views.ts']);
  expect(having(/\\(x1b|u001b)\[([\d;]*|\$\{\w+\})m|styleText|configureHelp/i)).toEqual(['progress/frame.ts']);
});
