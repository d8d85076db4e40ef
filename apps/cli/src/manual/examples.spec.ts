import { expect, it } from '@jest/globals';
import { parseAllDocuments, parseDocument } from 'yaml';
import { example, load } from '../spec/files.fixture';
import { blocksOf, PAGES } from './pages.fixture';

const blocks = PAGES.flatMap(blocksOf).filter(
  ({ language, text }) => /^ya?ml$/.test(language) && !/^(\s*#.*\n)*$/.test(text),
);

/** A fragment's fields replace the minimal example's: the workers' if it says `kind: InstanceGroup`, else the Cluster's. */
function wholeSpec(text) {
  if (/^apiVersion:/m.test(text)) return text;
  const fragment: any = parseDocument(text);
  const documents = parseAllDocuments(example('minimal.yaml'));
  const target = documents.at(fragment.get('kind') === 'InstanceGroup' ? -1 : 0);
  for (const { key, value } of fragment.contents.items) {
    if (key.value === 'spec') for (const field of value.items) target.setIn(['spec', field.key.value], field.value);
    else if (key.value === 'kind') target.set('kind', value);
    else target.setIn(['spec', key.value], value);
  }
  expect(fragment.errors).toEqual([]);
  return documents.join('');
}

const validate = (text) => load({ 'spec.yaml': wholeSpec(text), 'addons/shop.yaml': example('addons/shop.yaml') });

it.each(blocks)('the example at $at is valid, with no warning', async ({ text }) => {
  expect((await validate(text)).warnings).toEqual([]);
});

it.each([
  'spec: { kubelet: { maxPod: 1 } }',
  'kubelet: { maxPod: 1 }',
  'kind: InstanceGroup\nspec: { kubelet: { maxPod: 1 } }',
  `${example('minimal.yaml')}  kubelet: { maxPod: 1 }`,
])('would notice a slip in example %#', async (text) => {
  await expect(validate(text)).rejects.toThrow('Did you mean "maxPods"?');
});
