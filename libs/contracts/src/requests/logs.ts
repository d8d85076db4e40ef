import * as z from 'zod';
import { LogLine, LogUnit, MOST_LOG_LINES } from '../http/inspection';
import type { MachineRef } from '../names';

/** A question from spec-store to one agent. It only ever reads. */
export interface AgentQuestion<Request = unknown, Reply = unknown> {
  readonly verb: string;
  readonly responder: 'node-agent';
  readonly request: z.ZodType<Request>;
  readonly reply: z.ZodType<Reply>;
  readonly timeoutMs: number;
}

const agentQuestion = <Request, Reply>(
  definition: Pick<AgentQuestion<Request, Reply>, 'verb' | 'request' | 'reply'>,
): AgentQuestion<Request, Reply> => ({ ...definition, responder: 'node-agent', timeoutMs: 10_000 });

export const JOURNAL = 'journal';
export const CLOUD_INIT = 'cloud-init';

/** `sources` together hold every line once. `units` are the parts of the journal that Slipway put there. */
export const agentLogSources = agentQuestion({
  verb: 'log-sources',
  request: z.object({}),
  reply: z.object({ sources: z.array(LogUnit).max(64), units: z.array(LogUnit).max(256) }),
});

const cursor = z.string().max(4_096);

/** The lines after the cursor or, without one, from `tail` lines before the end. The agent keeps no state. */
export const agentLogPage = agentQuestion({
  verb: 'log-page',
  request: z.object({ unit: LogUnit, tail: z.int().min(0).max(MOST_LOG_LINES), cursor: cursor.optional() }),
  reply: z.object({ lines: z.array(LogLine), cursor: cursor.optional(), more: z.boolean() }),
});

export const questionSubject = ({ cluster, machine }: MachineRef, verb: string) =>
  `question.v1.${cluster}.${machine}.${verb}`;

/** Each machine answers under its own name, so that none can speak for another. */
export const answerSubject = ({ cluster, machine }: MachineRef, id: string) => `answer.v1.${cluster}.${machine}.${id}`;
