import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { PlanBase } from '@slipway/contracts';
import type { Request } from 'express';
import { refusal } from '../refusals';

/** What the caller believes the name to stand for: one revision, some cluster, none, or anything. */
export type Precondition = PlanBase | 'present' | 'absent' | 'any';

/** From `If-Match` and `If-None-Match`. One that cannot be read is refused, since ignoring it would drop the guard. */
export function readPrecondition(_: unknown, context: ExecutionContext): Precondition {
  const { 'if-match': match, 'if-none-match': noneMatch } = context.switchToHttp().getRequest<Request>().headers;
  if (match === undefined && noneMatch === undefined) return 'any';
  if (match === undefined && noneMatch === '*') return 'absent';
  if (match === '*' && noneMatch === undefined) return 'present';
  const [, uid, generation] = /^"([^:]+):(\d+)"$/.exec(match ?? '') ?? [];
  const base = PlanBase.safeParse({ uid, generation: Number(generation) });
  if (base.success && noneMatch === undefined) return base.data;
  const fix = 'Send If-Match: "UID:GENERATION", or If-None-Match: * for a new cluster.';
  throw refusal('BadRequest', "The request's condition cannot be read.", fix);
}

export const Expected = createParamDecorator(readPrecondition);
