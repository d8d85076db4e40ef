import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { printLines } from '../terminal/output';
import { splitWords } from './split-words';
import { type Candidate, type Lookup, suggest } from './suggest';

const PATIENCE_MS = 2_000;

/** Answers a shell's script: `files`, `directories`, or `words` and then a line of `VALUE<tab>ABOUT` for each. */
export async function complete(program: Command, line: string): Promise<void> {
  const { typed, source } = suggest(program, splitWords(line).slice(1));
  if (typeof source === 'string') {
    await printLines([source]);
    return;
  }
  const candidates = 'kind' in source ? await fromServer(source) : source;
  const matches = candidates.filter(({ value }) => value.startsWith(typed));
  await printLines(['words', ...matches.map(({ value, about = '' }) => `${value}\t${about}`)]);
  // The shell waits for this process, which must not wait for a request that is still under way.
  process.exit();
}

async function fromServer(lookup: Lookup): Promise<Candidate[]> {
  const { lookUp } = await import('./look-up');
  const names = await Promise.race([lookUp(lookup).catch(() => []), sleep(PATIENCE_MS, [])]);
  return names.map((value) => ({ value }));
}
