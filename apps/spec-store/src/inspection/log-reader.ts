import {
  agentLogPage,
  agentLogSources,
  type AgentQuestion,
  type LogLine,
  type MachineRef,
  MOST_LOG_LINES,
  Refusal,
} from '@slipway/contracts';
import type { Messenger } from '@slipway/runtime';
import { refusal } from '../refusals';
import type { Redact } from '../redaction/redaction';

/** A node is not trusted to stop sending. */
const MOST_PAGES = 200;

const unreachable = (machine: string) =>
  refusal(
    'AgentUnreachable',
    `The agent on ${machine} does not answer: it has not started, cannot reach Slipway, or is too old to give logs.`,
    "`slipway describe` tells what is known of the machine. Its VM's console shows why the agent was not installed.",
  );

export interface Listed {
  readonly sources: string[];
  readonly units: string[];
}

/** Reads one machine's logs through its agent, and removes secrets from them. */
export class LogReader {
  /** By source. One that has given no line yet has none. */
  private readonly cursors = new Map<string, string | undefined>();

  constructor(
    private readonly messenger: Pick<Messenger, 'ask'>,
    private readonly ref: MachineRef,
    private readonly redact: Redact,
  ) {}

  list(): Promise<Listed> {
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
