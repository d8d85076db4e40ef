import { createParamDecorator, type ExecutionContext, type PipeTransform } from '@nestjs/common';
import express, { type Response } from 'express';
import type * as z from 'zod';
import type { SignedRequest } from '../access/signed-request';
import { refusal } from '../refusals';

/** No message may quote the input, which may be a password or a token. zod's own quote only unknown keys. */
function messageOf(issue: z.core.$ZodIssue): string {
  if (issue.code === 'unrecognized_keys') return 'it has an unknown key';
  return issue.code === 'custom' ? issue.message.replace(/^".*"(?= is not )/s, 'This') : issue.message;
}

function parse<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 5)
    .map((issue) => [...issue.path, messageOf(issue)].map(String).join(': '));
  throw refusal('BadRequest', `The ${what} is not valid (${faults.join('; ')}).`, '/v1/openapi.json gives its form.');
}

/** What the route's metadata keeps of a parameter or a body, for the OpenAPI document. */
export interface Declared {
  readonly form: z.ZodType;
  readonly limitBytes?: number;
}

/** A pipe for a path or query parameter. */
export function parsed<T>(schema: z.ZodType<T>): PipeTransform<unknown, T> & Declared {
  return { form: schema, transform: (value, { data }) => parse(schema, value, data ?? 'parameter') };
}

/** The request's JSON body, read only now that the guard has let the caller in. */
export function JsonBody(schema: z.ZodType, limitBytes = 256 * 1024): ParameterDecorator {
  const read = express.json({ limit: limitBytes, type: () => true });
  return createParamDecorator(async (_: Declared, context: ExecutionContext) => {
    const request = context.switchToHttp().getRequest<SignedRequest>();
    const response = context.switchToHttp().getResponse<Response>();
    // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- Express types its IncomingMessage as an interface.
    const fault = await new Promise<unknown>((resolve) => read(request, response, resolve));
    // Sending a body can be made to take minutes.
    await request.confirmToken?.();
    if (fault === undefined) return parse(schema, request.body, 'body');
    throw (fault as { type?: string }).type === 'entity.too.large'
      ? refusal('TooLarge', `The body is over the limit of ${limitBytes} bytes.`, 'Send less.')
      : refusal('BadRequest', 'The body is not JSON.', 'Send a JSON object, in UTF-8.');
  })({ form: schema, limitBytes });
}
