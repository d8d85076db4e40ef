import { STATUS_CODES } from 'node:http';
import { ApiError } from '@slipway/contracts';
import * as z from 'zod';
import { Components } from './components';
import { INTRODUCTION, PARAMETERS, REFUSALS } from './glossary';
import { type Operation, OPERATIONS, STREAM } from './operations';
import type { Parameter, Route } from './routes';

const CONDITIONS: readonly Parameter[] = [
  { name: 'If-Match', in: 'header', form: z.string().optional() },
  { name: 'If-None-Match', in: 'header', form: z.literal('*').optional() },
];

const RETRY_AFTER = { 'Retry-After': { description: 'Seconds to wait.', schema: { type: 'integer' } } };

/** OpenAPI 3.1. A route without a line in `OPERATIONS` is left out, and a test then fails. */
export function buildDocument(routes: readonly Route[], version: string): object {
  const components = new Components();
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, operations] of Object.entries(OPERATIONS)) {
    for (const [key, operation] of Object.entries(operations)) {
      const route = routes.find(({ method, path }) => `${method} ${path}` === key);
      if (!route) continue;
      const item = (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {});
      item[route.method.toLowerCase()] = { tags: [tag], ...describeOperation(route, operation, components) };
    }
  }
  const content = { 'application/json': { schema: components.describe(ApiError, 'output') } };
  const responses = Object.entries(REFUSALS).map(([status, { name, description }]): [string, object] => [
    name,
    { description, content, headers: status === '429' ? RETRY_AFTER : undefined },
  ]);
  return {
    openapi: '3.1.0',
    info: { title: 'Slipway', version, description: INTRODUCTION },
    servers: [{ url: '/' }],
    tags: Object.keys(OPERATIONS).map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'From `slipway token create`.' } },
      responses: Object.fromEntries(responses),
      schemas: components.schemas,
    },
  };
}

function describeOperation(route: Route, operation: Operation, components: Components): object {
  const { role, body } = route;
  const { answer, mediaType } = operation;
  const parameters = [...route.parameters, ...(route.conditional ? CONDITIONS : [])];
  const stream = 'Lines of JSON, each of this schema. An empty line is a heartbeat.';
  const refusals = refusalsOf(route, operation).map((status): [number, object] => [
    status,
    { $ref: `#/components/responses/${REFUSALS[status]?.name}` },
  ]);
  return {
    operationId: operation.id,
    summary: operation.summary,
    description: role === 'anyone' ? 'Takes no bearer token.' : `Needs at least the role ${role}.`,
    security: role === 'anyone' ? [] : [{ token: [] }],
    'x-least-role': role,
    'x-audit-action': route.auditedAs,
    parameters: parameters.map(({ form, ...parameter }) => ({
      ...parameter,
      description: PARAMETERS[parameter.name],
      required: !form.safeParse(undefined).success,
      // A parameter's schema is of its value once read, such as a boolean, and not of its text.
      schema: components.describe(form, 'output'),
    })),
    requestBody: body && {
      required: true,
      description: `At most ${body.limitBytes} bytes.`,
      content: { 'application/json': { schema: components.describe(body.form, 'input') } },
    },
    responses: {
      [route.status]: {
        description: mediaType === STREAM ? stream : STATUS_CODES[route.status],
        content: answer && { [mediaType]: { schema: components.describe(answer, 'output') } },
      },
      ...Object.fromEntries(refusals),
    },
  };
}

function refusalsOf({ role, parameters, body, conditional }: Route, { refusals }: Operation): number[] {
  return [
    ...(parameters.length > 0 || body ? [400] : []),
    ...(role === 'anyone' ? [] : [401, 403, 429]),
    ...(parameters.some((parameter) => parameter.in === 'path') ? [404] : []),
    ...(conditional ? [412] : []),
    ...(body ? [413] : []),
    ...refusals,
    500,
  ];
}
