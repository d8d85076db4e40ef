import { describe, expect, it } from '@jest/globals';
import { statusOf } from '../machines/stage';
import { timelineOf } from '../service/timeline';
import { findConcerns } from './concerns';

const at = (seconds) => new Date(Date.UTC(2030, 0, 1) + seconds * 1_000).toISOString();
const machine: any = { name: 'm', group: 'g', stage: 'Booting', stageSince: at(0), address: '192.0.2.7' };

function concernsOf({ seconds = 100, guest, siblingTook, call, report }: any) {
  const facts: any = {
    now: at(seconds),
    vms: new Map(Object.entries({ m: { guest }, other: { startedAt: at(0) } })),
    enrolments: new Map(siblingTook ? [['other', { enrolledAt: at(siblingTook) }]] : []),
    reports: new Map(report ? [['m', { receivedAt: at(seconds), report }]] : []),
    distress: call && { machines: { m: { at: at(0), clockAheadSeconds: 0, ...call } } },
  };
  return findConcerns(facts, machine, report);
}

describe('a VM that does not call', () => {
  it.each([
    { siblingTook: undefined, patience: 90 },
    { siblingTook: 5, patience: 20 },
    { siblingTook: 30, patience: 60 },
    { siblingTook: 80, patience: 90 },
  ])('is suspected after $patience s when a sibling took $siblingTook', ({ siblingTook, patience }) => {
    const codeAfter = (seconds) => concernsOf({ seconds, siblingTook }).suspicion?.code;
    expect([patience - 1, patience].map(codeAfter)).toEqual([undefined, 'NeverCalled']);
  });

  const on = { powerState: 'poweredOn', toolsRunning: true, hostName: 'm', addresses: ['192.0.2.7'], disconnected: [] };
  it.each([
    [{ powerState: 'poweredOff' }, /poweredOff.*power it on/],
    [{ disconnected: ['VLAN 7'] }, /VLAN 7 disconnected.*Connect the NIC/],
    [{ toolsRunning: false }, /Tools not running.*console/],
    [{ hostName: 'debian', addresses: [] }, /debian and no address, not 192.0.2.7.*cloud-init clean/],
    [{ addresses: [] }, /not yet 192.0.2.7.*still be starting/],
    [{}, /192.0.2.7, so it has booted.*firewalls/],
  ])('is explained by %j', (seen, words) => {
    const { message, fix } = concernsOf({ seconds: 601, guest: { ...on, ...seen } }).trouble;
    expect(`${message} ${fix}`).toMatch(words);
  });
});

const checksum = { code: 'ChecksumMismatch', message: 'Refusing Node.js.' };
const untrusted = { code: 'SlipwayUntrusted', message: "It cannot verify Slipway's certificate." };
const tooNew = { code: 'DownloadFailed', message: 'certificate is not yet valid', fix: '' };
const unknownCa = { ...tooNew, message: 'x509: certificate signed by unknown authority' };
it.each([
  ['a call', { call: checksum }, 'ChecksumMismatch', undefined],
  ['a call that is not repeated', { call: checksum, seconds: 150 }, undefined, 'NeverCalled'],
  ['a call that a report has followed', { call: checksum, report: {} }, undefined, undefined],
  ['an untrusted server', { call: untrusted }, 'SlipwayUntrusted', undefined],
  [
    'an untrusted server and a wrong clock',
    { call: { ...untrusted, clockAheadSeconds: -900 } },
    'ClockWrong',
    undefined,
  ],
  [
    'a wrong clock that is not the cause',
    { call: { ...checksum, clockAheadSeconds: -900 } },
    'ChecksumMismatch',
    undefined,
  ],
  ['a clock that is a little off', { report: { clockAheadSeconds: 45 } }, undefined, undefined],
  ['a clock that is far off', { report: { clockAheadSeconds: -900 } }, undefined, 'ClockWrong'],
  [
    'a clock that is off the other way',
    { report: { clockAheadSeconds: 900, trouble: tooNew } },
    'DownloadFailed',
    'ClockWrong',
  ],
  [
    'an unknown CA and a wrong clock',
    { report: { clockAheadSeconds: -900, trouble: unknownCa } },
    'DownloadFailed',
    'ClockWrong',
  ],
  ['a clock that fails a download', { report: { clockAheadSeconds: -900, trouble: tooNew } }, 'ClockWrong', undefined],
])('makes of %s', (_, given, trouble, suspicion) => {
  const found = concernsOf(given);
  expect([found.trouble?.code, found.suspicion?.code]).toEqual([trouble, suspicion]);
});

it('warns of a clock that is a little off only once the machine has nothing to wait for', () => {
  const concerns = concernsOf({ report: { clockAheadSeconds: 45 } });
  const signs: any = {
    ...{ machine: { ...machine, role: 'Node', joined: true }, vm: { state: 'running' }, concerns },
    ...{ report: { staged: true, started: true }, assignmentApplied: true, nodesSeen: true },
  };
  expect([undefined, {}].map((node) => statusOf({ ...signs, node }).suspicion?.code)).toEqual([
    undefined,
    'ClockWrong',
  ]);
});

it("tells the timeline when a suspicion is confirmed, and leaves out a message's log", () => {
  const sign = { code: 'HookFailed', message: 'It failed.\n+ echo secret', fix: 'Mend it.' };
  const planOf = (more): any => ({ state: 'active', conditions: [], machines: [{ ...machine, ...more }] });
  expect(timelineOf(planOf({ suspicion: sign }), planOf({ trouble: sign }), at(0))).toMatchObject([
    { reason: 'HookFailed', message: 'It failed. Mend it.' },
  ]);
});

it('puts each change into the timeline once', () => {
  const planOf = (generation, status, ...machines): any => ({
    ...{ generation, state: 'active', machines },
    conditions: [{ type: 'Ready', status, message: 'So.' }],
  });
  const failing = (message) => ({ ...machine, trouble: { code: 'HookFailed', message, fix: 'Mend it.' } });
  const plans = [
    planOf(1, false, machine),
    planOf(1, false, failing('Once.')),
    planOf(1, false, failing('Twice.')),
    planOf(1, true, { ...machine, stage: 'Ready' }),
    planOf(1, false, { ...machine, stage: 'NotReady' }),
    planOf(2, true),
  ];
  const told = plans.map((plan, index) =>
    timelineOf(plans[index - 1], plan, at(0)).map(
      ({ level, stage, reason }) => `${level === 'warning' ? '!' : ''}${stage ?? reason}`,
    ),
  );
  expect(told).toEqual([
    ['Revision', 'Booting'],
    ['!HookFailed'],
    [],
    ['Ready', 'Cleared', 'Ready'],
    ['!NotReady', '!NotReady'],
    ['Revision', 'Gone', 'Ready'],
  ]);
});
