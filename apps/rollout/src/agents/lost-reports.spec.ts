import { expect, it } from '@jest/globals';
import { LostReports } from './lost-reports';

const recordsOf = ({ reported = 'a', ready = true, generation = 1, state = 'active' }): any => ({
  head: { generation, state },
  plan: { generation: 1, machines: [{ name: 'a' }, { name: 'b' }], conditions: [{ type: 'Ready', status: ready }] },
  reports: new Map([...reported].map((name) => [name, {}])),
});

it.each([
  { when: 'a Ready cluster lacks a report', records: {}, ms: 60_000 },
  { when: 'every report is there', records: { reported: 'ab' }, ms: 0 },
  { when: 'the cluster was not Ready', records: { ready: false }, ms: 0 },
  { when: 'the spec has changed', records: { generation: 2 }, ms: 0 },
  { when: 'the cluster is being deleted', records: { state: 'deleting' }, ms: 0 },
])('waits $ms ms when $when', ({ records, ms }) => {
  expect(new LostReports().patienceMs('c', recordsOf(records), 5)).toBe(ms);
});

it('waits a minute in all, and anew after the next loss', () => {
  const lost = new LostReports();
  const at = (ms, reported = 'a') => lost.patienceMs('c', recordsOf({ reported }), ms);
  expect([at(0, ''), at(45_000), at(60_000), at(70_000)]).toEqual([60_000, 15_000, 0, 0]);
  expect([at(80_000, 'ab'), at(90_000)]).toEqual([0, 60_000]);
});
