import { setTimeout as delay } from 'node:timers/promises';
import {
  agentLogPage,
  agentLogSources,
  type AgentQuestion,
  type LogEvent,
  type LogLine,
  type LogsQuery,
  type MachineRef,
  MOST_LOG_LINES,
  Refusal,
} from '@slipway/contracts';
import type { Messenger } from '@slipway/runtime';
import { refusal } from '../refusals';
import type { Redact } from './redaction';

const LOOK_EVERY_MS = 1_000;
const LOOKS_PER_LISTING = 5;
/** A node is not trusted to stop sending. */
const MOST_PAGES = 200;
const LINES_PER_EVENT = 1_000;

const unreachable = (machine: string) =>
  refusal(
    'AgentUnreachable',
    `The agent on ${machine} does not answer: it has not started, cannot reach Slipway, or is too old to give logs.`,
    "`slipway describe` tells what is known of the machine. Its VM's console shows why the agent was not installed.",
  );

/** Reads one machine's logs through its agent, and removes secrets from them. */
export class LogReader {
  /** By source. One that has given no line yet has none. */
  private readonly cursors = new Map<string, string | undefined>();

  constructor(
    private readonly messenger: Pick<Messenger, 'ask'>,
    private readonly ref: MachineRef,
    private readonly redact: Redact,
  ) {}

  list(): Promise<{ sources: string[]; units: string[] }> {
    return this.ask(agentLogSources, {});
  }

  /** The last `tail` lines of each source at first, and from then on what is new, in the order of their times. */
  async read(sources: readonly string[], tail: number): Promise<LogLine[]> {
    const lines: LogLine[] = [];
    // A failure must leave no cursor beyond lines that nobody got.
    const reached = new Map(this.cursors);
    let pages = 0;
    for (const unit of sources) {
      const wanted = reached.has(unit) ? MOST_LOG_LINES : tail;
      for (let got = 0, more = true; more;) {
        if (++pages > MOST_PAGES)
          throw refusal('TooLarge', 'That is too much to read at once.', 'Ask for one unit, or fewer lines.');
        const page = await this.ask(agentLogPage, { unit, tail: wanted, cursor: reached.get(unit) });
        reached.set(unit, page.cursor ?? reached.get(unit));
        for (const line of page.lines) lines.push({ ...line, text: this.redact(line.text) });
        got += page.lines.length;
        more = page.more && got < wanted;
      }
    }
    for (const [unit, cursor] of reached) this.cursors.set(unit, cursor);
    return lines.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  }

  /** Throws, before anything is sent, if the agent does not answer. */
  async open({
    unit,
    tail,
    follow,
  }: LogsQuery): Promise<(signal: AbortSignal) => AsyncGenerator<LogEvent | undefined>> {
    const { sources, units } = await this.list();
    const look = async (looks: number) => {
      if (looks % LOOKS_PER_LISTING === LOOKS_PER_LISTING - 1)
        sources.splice(0, Infinity, ...(await this.list()).sources);
      return this.read(unit === undefined ? sources : [unit], tail);
    };
    return async function* (signal) {
      yield { event: 'units', units: [...sources, ...units] };
      for (let looks = 0, wasHeard = true; !signal.aborted; looks++) {
        const found = await look(looks).catch(refusalOnly);
        if (found instanceof Refusal) yield wasHeard ? { event: 'trouble', trouble: found.trouble } : undefined;
        else yield* inEvents(found);
        wasHeard = !(found instanceof Refusal);
        if (!follow && wasHeard) yield { event: 'end' };
        if (!follow) return;
        await delay(LOOK_EVERY_MS, undefined, { signal }).catch(() => undefined);
      }
    };
  }

  private ask<Request, Reply>(question: AgentQuestion<Request, Reply>, body: Request): Promise<Reply> {
    return this.messenger.ask(this.ref, question, body).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw unreachable(this.ref.machine);
      throw refusal('AgentUnreachable', this.redact(error.trouble.message), error.trouble.fix);
    });
  }
}

export function refusalOnly(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

function* inEvents(lines: readonly LogLine[]): Generator<LogEvent | undefined> {
  if (lines.length === 0) yield undefined;
  for (let first = 0; first < lines.length; first += LINES_PER_EVENT) {
    yield { event: 'lines', lines: lines.slice(first, first + LINES_PER_EVENT) };
  }
}
