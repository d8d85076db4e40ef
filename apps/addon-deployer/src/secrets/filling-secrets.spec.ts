import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Refusal } from '@slipway/contracts';
import { KubeClient, refOf } from '@slipway/kube';
import { startApiServer, until } from '@slipway/testbed';
import { addon, object, podSpec, workload } from '../objects.fixture';
import { fillingSecrets } from './filling-secrets';

const options = { fieldManager: 'slipway', force: true, signal: new AbortController().signal };
let api, kube;

beforeAll(async () => {
  api = await startApiServer();
  kube = new KubeClient({ servers: [api.url], ca: api.ca, certificate: api.clientCertificate, key: api.clientKey });
}, 240_000);
afterAll(async () => {
  kube?.close();
  await api?.stop();
});

function deployment(name, pod) {
  const { spec, ...rest } = workload('Deployment', name) as any;
  const template = { ...spec.template, spec: { ...podSpec, ...pod } };
  return { ...rest, metadata: { name, namespace: 'default' }, spec: { ...spec, template } };
}

function setUp(name, others = [], rest = {}) {
  const secret = object('v1', 'Secret', name, rest, { namespace: 'default' });
  const secrets = [{ namespace: 'default', name, keys: { KEY: { secret: 'stored', field: 'value' } } }];
  const addons = [addon('a', [secret, ...others], { secrets })];
  const store: any = { values: { KEY: 'first\né' }, version: '1' };
  const filling = fillingSecrets(kube, addons, async () => (store.refusal ? Promise.reject(store.refusal) : store));
  return { secret, addons, store, apply: (one) => filling.apply<any>(one, options) };
}

it('fills a Secret on its way out, and rolls exactly the workloads that use it', async () => {
  const container = (rest) => ({ containers: [{ ...podSpec.containers[0], ...rest }] });
  const workloads = [
    deployment(
      'variable',
      container({ env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'used', key: 'KEY' } } }] }),
    ),
    deployment('all', container({ envFrom: [{ secretRef: { name: 'used' } }] })),
    deployment('file', { volumes: [{ name: 'v', secret: { secretName: 'used' } }] }),
    deployment('bystander', { volumes: [{ name: 'used', secret: { secretName: 'other' } }] }),
  ];
  const { secret, addons, store, apply } = setUp('used', workloads);
  const original = JSON.stringify(addons);
  const generations = () => Promise.all(workloads.map(async (one) => (await apply(one)).metadata.generation));
  const first = await apply(secret);
  expect(Buffer.from(first.data.KEY, 'base64').toString()).toBe('first\né');
  expect(await generations()).toEqual([1, 1, 1, 1]);
  expect((await apply(secret)).metadata.resourceVersion).toBe(first.metadata.resourceVersion);

  Object.assign(store, { values: { NEW: 'second' }, version: '2' });
  expect(await generations()).toEqual([1, 1, 1, 1]);
  expect((await apply(secret)).data).toEqual({ NEW: btoa('second') });
  expect(await generations()).toEqual([2, 2, 2, 1]);
  expect(JSON.stringify(addons)).toBe(original);
});

it("passes on spec-store's refusal, and leaves the Secret as it was", async () => {
  const { secret, store, apply } = setUp('refused');
  const before = await apply(secret);
  store.refusal = new Refusal({ code: 'SecretMissing', message: 'Not set.', fix: 'Set it.' });
  await expect(apply(secret)).rejects.toBe(store.refusal);
  expect(await kube.get(refOf(secret), options)).toEqual(before);
});

it("shows the API server's refusal when it is not about the values", async () => {
  const { secret, store, apply } = setUp('fixed', [], { immutable: true });
  await apply(secret);
  store.values = { KEY: 'second' };
  await expect(apply(secret)).rejects.toThrow('immutable');
});

it('withholds a refusal that may quote a value', async () => {
  const policy = (kind, spec) =>
    kube.apply(object('admissionregistration.k8s.io/v1', kind, 'quote', { spec }), options);
  const rule = { apiGroups: [''], apiVersions: ['v1'], resources: ['secrets'], resourceNames: ['quoted'] };
  await policy('ValidatingAdmissionPolicy', {
    matchConstraints: { resourceRules: [{ ...rule, operations: ['CREATE', 'UPDATE'] }] },
    validations: [{ expression: "object.data.KEY == ''", messageExpression: "'bad ' + object.data.KEY" }],
  });
  await policy('ValidatingAdmissionPolicyBinding', { policyName: 'quote', validationActions: ['Deny'] });
  const { secret, store, apply } = setUp('quoted');
  store.values = { KEY: 'hidden' };
  const refusalOf = (attempt) => attempt.then(() => undefined).catch(({ message }) => message);
  const plain = { ...secret, data: { KEY: btoa('hidden') } };
  expect(await until(() => refusalOf(kube.apply(plain, options)))).toContain(btoa('hidden'));
  expect(await refusalOf(apply(secret))).toMatch(/^Secret default\/quoted: the API server answered 422, in words that/);
});
