import { createInterface } from 'node:readline';
import { beforeAll, expect, it } from '@jest/globals';
import { createUser } from '@nats-io/jwt';
import { validate } from '@readme/openapi-parser';
import { enrolmentToken } from '@slipway/contracts';
import { createKeyPair } from '@slipway/pki';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { useReplica } from '../access/access.fixture';
import { ROUTES } from '../access/routes.fixture';
import { editedSpec, usePreflight } from '../preflight/preflight.fixture';
import { specOf } from '../spec-store.fixture';
import { OPERATIONS } from './operations';

const { store } = usePreflight();
const replica = useReplica(store);
const C = '/v1/clusters/:name';
const M = `${C}/machines/:machine`;

let document;
let operations: Record<string, any>;
const ajv = new Ajv2020({ strict: false, validateFormats: false });

beforeAll(async () => {
  document = (await store.call('GET', '/v1/openapi.json', undefined, null)).body;
  operations = Object.fromEntries(
    Object.entries<object>(document.paths).flatMap(([path, item]) =>
      Object.entries(item).map(([method, one]) => [
        `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ':$1')}`,
        one,
      ]),
    ),
  );
  // Closed, so that a field which the document lacks is found too.
  const close = (_, value) => (value?.properties ? { additionalProperties: false, ...value } : value);
  ajv.addSchema(JSON.parse(JSON.stringify({ components: document.components }), close), 'api');
});

function faultsOf(schema, value) {
  const check = ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"api#/')));
  return check(value) ? [] : check.errors;
}

it('is valid OpenAPI 3.1, and the same at the root', async () => {
  expect(await validate(JSON.parse(JSON.stringify(document)))).toMatchObject({ valid: true, warnings: [] });
  const response = await store.open('GET', '/openapi.json', undefined, null);
  expect(response.headers['content-type']).toMatch(/^application\/json/);
  expect(JSON.parse(Buffer.concat(await response.toArray()).toString())).toEqual(document);
});

it('has exactly the routes that the server has', () => {
  const served = replica.application
    .getHttpAdapter()
    .getInstance()
    .router.stack.flatMap(({ route }) =>
      Object.keys(route?.methods ?? {}).map((method) => `${method.toUpperCase()} ${route.path}`),
    )
    .filter((route) => !route.includes(' /careless/'))
    .sort();
  expect(Object.keys(operations).sort()).toEqual(served);
  expect(Object.values(OPERATIONS).flatMap(Object.keys).sort()).toEqual(served);
});

it("gives each route's role, audit action and success status", () => {
  const OTHER_THAN_200 = {
    201: ['POST /v1/tokens', `POST ${C}/credentials`, `POST ${C}/backups`],
    202: [
      ...[`PUT ${C}`, `DELETE ${C}`, `POST ${M}/replace`, `DELETE ${M}/replace`],
      ...['pause', 'resume', 'rollback', 'restore'].map((verb) => `POST ${C}/${verb}`),
    ],
    204: ['POST /v1/distress'],
  };
  for (const [route, one] of Object.entries(operations)) {
    const [role, , action] = ROUTES[route];
    const status = Object.keys(OTHER_THAN_200).find((code) => OTHER_THAN_200[code].includes(route)) ?? '200';
    const successes = Object.keys(one.responses).filter((code) => code < '300');
    expect([route, one['x-least-role'], one['x-audit-action'], one.security, successes]).toEqual([
      ...[route, role, action],
      role === 'anyone' ? [] : [{ token: [] }],
      [status],
    ]);
    expect(one.parameters.filter(({ description }) => !description)).toEqual([]);
  }
});

it('takes parameters, conditions and the form of a body from the controllers', () => {
  expect(operations[`PUT ${C}`].parameters).toMatchObject([
    { name: 'name', in: 'path', required: true },
    { name: 'If-Match', in: 'header', required: false },
    { name: 'If-None-Match', in: 'header', required: false },
  ]);
  expect(operations[`GET ${M}/logs`].parameters.slice(2)).toMatchObject([
    { name: 'unit', in: 'query', required: false },
    { name: 'tail', required: false, schema: { type: 'integer', default: 500, maximum: 10_000 } },
    { name: 'follow', required: false, schema: { type: 'boolean', default: false } },
  ]);
  expect(document.components.schemas.CredentialsRequest.required).toEqual(['publicKey']);
  expect(document.components.schemas.TokenRequest.additionalProperties).toBe(false);
  expect(document.components.schemas.ClusterStatus).not.toHaveProperty('additionalProperties');
  expect(faultsOf({ $ref: '#/components/schemas/Applied' }, { name: 'first' })).not.toEqual([]);
});

/** Calls a route, and holds the request and the answer against the document. Of a stream, it reads `lines` lines. */
async function exchange(route, status, { body, token, headers, id = '', lines = Infinity }: any = {}) {
  const values = { ':name': 'first', ':machine': 'one', ':generation': '1', ':id': id };
  const [method, path] = route.replace(/:\w+/g, (name) => values[name]).split(' ');
  const { requestBody, responses } = operations[route];
  if (body) expect(faultsOf(requestBody.content['application/json'].schema, body)).toEqual([]);

  const response = await store.open(method, path, body, token, headers);
  expect([route, response.statusCode]).toEqual([route, status]);
  const { content } = document.components.responses[responses[status].$ref?.split('/').at(-1)] ?? responses[status];
  const { schema } = content[response.headers['content-type'].split(';')[0]];
  const answers = [];
  for await (const line of createInterface(response)) if (line && answers.push(JSON.parse(line)) === lines) break;
  response.destroy();
  expect([route, answers.length > 0, answers.flatMap((one) => faultsOf(schema, one))]).toEqual([route, true, []]);
  return answers[0];
}

it('describes real requests and their answers', async () => {
  const uid = await store.planned('first');
  const sourcesOf = (text) => ({ body: { sources: [{ name: 'spec.yaml', text }] } });
  const changed = sourcesOf(editedSpec('first', (_, workers) => (workers.cpus = 8)));

  await exchange('POST /v1/preflight', 200, sourcesOf(specOf('first')));
  await exchange(`POST ${C}/plan`, 200, changed);
  await exchange(`PUT ${C}`, 202, changed);
  await exchange(`POST ${C}/rollback/plan`, 200, { body: { to: 1 } });
  await exchange(`POST ${C}/rollback`, 202, { body: { to: 1 } });
  await exchange(`POST ${C}/credentials`, 201, { body: { publicKey: createKeyPair().publicKey } });
  await exchange(`POST ${M}/replace/check`, 200);
  for (const route of [`POST ${C}/pause`, `POST ${C}/resume`, `POST ${M}/replace`, `DELETE ${M}/replace`])
    await exchange(route, 202);
  await exchange('PUT /v1/secrets/:name', 200, { body: { value: 'some text' } });
  const made = await exchange('POST /v1/tokens', 201, { body: {} });
  const { token } = await store.ask(enrolmentToken, { cluster: uid, machine: 'two' });
  await exchange('POST /v1/enrol', 200, { body: { token, publicKey: createUser().getPublicKey() }, token: null });

  for (const path of ['whoami', 'clusters', 'tokens', 'secrets', 'audit']) await exchange(`GET /v1/${path}`, 200);
  for (const path of [
    '',
    '/revisions',
    '/revisions/:generation',
    '/revisions/:generation/whole',
    '/events',
    '/support-bundle',
  ]) {
    await exchange(`GET ${C}${path}`, 200);
  }
  for (const route of [`GET ${C}/watch`, 'GET /v1/fleet/watch']) await exchange(route, 200, { lines: 1 });

  await exchange(`GET ${C}`, 401, { token: null });
  await exchange(`POST ${C}/pause`, 403, { token: made.token });
  await exchange(`POST ${C}/rollback/plan`, 404, { body: { to: 99 } });
  await exchange(`PUT ${C}`, 412, { ...changed, headers: { 'if-none-match': '*' } });
  await exchange(`PUT ${C}`, 422, sourcesOf('kind: Nothing'));
  await exchange(`GET ${M}/logs`, 502);
  await exchange('DELETE /v1/tokens/:id', 200, { id: made.id });
  await exchange(`DELETE ${C}`, 202);
});
