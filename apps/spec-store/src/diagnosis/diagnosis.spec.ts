import { expect, it } from '@jest/globals';
import { buildSummary } from '../clusters/status';

const since = '2030-01-01T00:00:00.000Z';
const sign = (code) => ({ code, message: 'So.', fix: 'Mend it.' });
const machine = (stage, more = {}) => ({ name: 'm', stage, stageSince: since, ...more });
const SKEWED = machine('Ready', { suspicion: sign('ClockWrong') });
const FAILED = { name: 'a', state: 'Failed', critical: false, trouble: sign('AddonRefused') };
const PULLING = { name: 'b', state: 'Applying', critical: true, suspicion: sign('ImagePullFailed') };

function diagnosisOf({ ready = false, machines = [], addons = [] }) {
  const conditions = [
    { type: 'Ready', status: ready, message: 'So.', since },
    { type: 'AddonsReady', status: ready, reason: addons.length > 0 ? 'Warning' : 'AddonsReady', since },
  ];
  const facts: any = {
    head: { name: 'c', state: 'active', generation: 1 },
    document: { cluster: { spec: { api: { virtualIP: '192.0.2.1' } } } },
    plan: { generation: 1, machines, conditions },
    appliedAt: since,
  };
  const { diagnosis } = buildSummary(facts, { addons } as any);
  return diagnosis && `${diagnosis.confidence} ${diagnosis.code}`;
}

it.each([
  ['nothing of a well cluster', { ready: true, machines: [machine('Ready')] }, undefined],
  ['a machine that has stopped serving', { machines: [SKEWED, machine('NotReady')] }, 'likely MachineNotReady'],
  ['a wait before a warning', { machines: [SKEWED, machine('Booting')] }, 'usual Waiting'],
  ['a warning when nothing waits', { ready: true, machines: [SKEWED] }, 'likely ClockWrong'],
  ['a failed add-on of a Ready cluster', { ready: true, addons: [FAILED] }, 'certain AddonRefused'],
  ['only an add-on that the cluster waits for', { addons: [FAILED, PULLING] }, 'likely ImagePullFailed'],
])('the summary names %s', (_, given, expected) => {
  expect(diagnosisOf(given)).toBe(expected);
});
