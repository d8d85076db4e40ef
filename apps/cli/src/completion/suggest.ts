import type { Argument, Command, Option } from 'commander';

export interface Candidate {
  readonly value: string;
  readonly about?: string;
}

/** Names that only the server knows. */
export interface Lookup {
  readonly kind: 'cluster' | 'machine' | 'unit';
  readonly cluster?: string;
  readonly machine?: string;
}

export interface Suggestion {
  /** The part of the last word that is to be completed: all of it, or what follows `--flag=`. */
  readonly typed: string;
  readonly source: 'files' | 'directories' | Lookup | readonly Candidate[];
}

interface Position {
  readonly command: Command;
  readonly operands: readonly string[];
  /** The option whose value comes next. */
  readonly pending?: Option;
  /** `--` has been passed. */
  readonly literal?: boolean;
}

/** What may stand as the last of `words`, which follow the program's name. It all comes from the declared commands. */
export function suggest(program: Command, words: readonly string[]): Suggestion {
  const typed = words.at(-1) ?? '';
  const position = words.slice(0, -1).reduce<Position>(advance, { command: program, operands: [] });
  const { command, operands, pending, literal } = position;
  if (pending) return { typed, source: valuesOf(pending, position) };

  const [, flag, value] = (!literal && /^(--[^=]+)=(.*)$/s.exec(typed)) || [];
  if (flag !== undefined && value !== undefined) {
    const option = optionOf(command, flag);
    return { typed: value, source: option?.required ? valuesOf(option, position) : [] };
  }
  if (literal || !typed.startsWith('-')) {
    const subcommands = command.createHelp().visibleCommands(command);
    if (subcommands.length > 0) {
      return { typed, source: subcommands.map((one) => ({ value: one.name(), about: one.description() })) };
    }
    const argument = command.registeredArguments[operands.length];
    if (argument) return { typed, source: valuesOf(argument, position) };
  }
  const flags = optionsOf(command).map(({ long, description }) => ({ value: long ?? '', about: description }));
  return { typed, source: literal ? [] : flags };
}

function advance(position: Position, word: string): Position {
  const { command, operands, pending, literal } = position;
  if (pending) return { ...position, pending: undefined };
  if (!literal && word === '--') return { ...position, literal: true };
  if (!literal && /^-./.test(word)) return { ...position, pending: awaitingValue(command, word) };
  const subcommand = command.commands.find((one) => [one.name(), ...one.aliases()].includes(word));
  return subcommand ? { command: subcommand, operands: [] } : { ...position, operands: [...operands, word] };
}

/** Short flags may be joined, as in `-fu`, and the first that takes a value takes the rest of the word. */
function awaitingValue(command: Command, word: string): Option | undefined {
  const flags = word.startsWith('--') ? [word] : Array.from(word.slice(1), (letter) => `-${letter}`);
  const options = flags.map((flag) => optionOf(command, flag));
  return options.findIndex((option) => option?.required) === flags.length - 1 ? options.at(-1) : undefined;
}

/** A group that has a default subcommand takes that one's options. Commander has no getter for it. */
function optionsOf(command: Command): Option[] {
  const fallback: unknown = Reflect.get(command, '_defaultCommandName');
  const owner = command.commands.find((one) => one.name() === fallback) ?? command;
  return owner.createHelp().visibleOptions(owner);
}

const optionOf = (command: Command, flag: string) =>
  optionsOf(command).find(({ long, short }) => flag === long || flag === short);

/** By its choices, or else by what its declaration calls it, such as `<dir>` or `<machine>`. */
function valuesOf(slot: Argument | Option, { command, operands }: Position): Suggestion['source'] {
  if (slot.argChoices) return slot.argChoices.map((value) => ({ value }));
  const placeholder = 'flags' in slot ? /<(.+)>/.exec(slot.flags)?.[1] : undefined;
  if (placeholder === 'path' || placeholder === 'file') return 'files';
  if (placeholder === 'dir') return 'directories';
  const kind = slot.name();
  if (kind !== 'cluster' && kind !== 'machine' && kind !== 'unit') return [];
  const given = (name: string) => operands[command.registeredArguments.findIndex((one) => one.name() === name)];
  return { kind, cluster: given('cluster'), machine: given('machine') };
}
