import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { hintsOf } from '../progress/hints';
import { after, blockedCondition, FULL, machine, SINCE, status } from '../progress/status.fixture';
import { formatTree } from '../terminal/tree';
import { buildClusterTree } from './cluster-tree';

const draw = (more) => formatTree(buildClusterTree(status(more), after(250)));
const EXPIRY = '2026-01-31T00:04:10.000Z';

it('says what waits, since when, why, and what to do', () => {
  const lines = draw({
    paused: { at: SINCE, by: 'admin' },
    backups: { latest: { name: 'nightly', takenAt: SINCE }, failure: { code: 'Denied', message: 'No.', fix: 'Ask.' } },
    restore: { id: 'a', backup: 'older', stage: 'Clearing' },
    certificatesExpireAt: EXPIRY,
    antiAffinity: { machines: [], warning: { code: 'DrsOff', message: 'DRS is off.', fix: 'Turn it on.' } },
    conditions: [
      { type: 'Rendered', status: true, reason: 'Rendered', message: 'Done.', since: SINCE },
      blockedCondition('Ready', FULL),
    ],
    machines: [
      machine('c1', 'Ready', {
        group: 'control',
        role: 'ControlPlane',
        address: '192.0.2.7',
        certificatesExpireAt: EXPIRY,
      }),
      machine('w1', 'NotReady', { downSince: SINCE, replace: 'dead', certificatesExpireAt: SINCE }),
      machine('w2', 'Provisioning', { detail: 'Cloning', trouble: FULL }),
    ],
    addons: [{ name: 'dns', critical: true, state: 'Waiting', detail: 'For kube-proxy' }],
  });
  expect(lines.join('\n')).toBe(`Cluster first: NotReady,Paused
├─ Kubernetes v1.34.3 at https://192.0.2.50:6443
├─ Generation 2
├─ Paused by admin at 2026-01-01T00:00:00Z (4m10s ago); \`slipway resume first\` ends it
├─ Last backup: nightly, taken 2026-01-01T00:00:00Z (4m10s ago)
│  └─ Warning (Denied): No.
│     └─ Fix: Ask.
├─ Restore from older: Clearing (the old control plane is being removed)
├─ Next certificate: expires 2026-01-31T00:04:10Z (in 30d)
├─ Anti-affinity: no DRS rule
│  └─ Warning (DrsOff): DRS is off.
│     └─ Fix: Turn it on.
├─ Conditions
│  ├─ Rendered   yes   for 4m10s   Done.
│  └─ Ready      NO    for 4m10s
│     └─ Trouble (DatastoreFull): The datastore is full.
│        └─ Fix: Free some space.
├─ Machines: 1 of 3 Ready
│  ├─ control (ControlPlane): 1 of 1 Ready
│  │  └─ c1   Ready   for 4m10s   192.0.2.7   certificate expires 2026-01-31T00:04:10Z (in 30d)
│  └─ workers (Node): 0 of 2 Ready
│     ├─ w1   NotReady       for 4m10s   no address   certificate EXPIRED 2026-01-01T00:00:00Z (4m10s ago)
│     │  ├─ Has not answered since 2026-01-01T00:00:00Z (4m10s ago)
│     │  └─ To be replaced because it looks dead
│     └─ w2   Provisioning   for 4m10s   no address
│        ├─ Cloning
│        └─ Trouble (DatastoreFull): The datastore is full.
│           └─ Fix: Free some space.
└─ Add-ons
   └─ dns   Waiting   critical
      └─ For kube-proxy`);
});

it('never passes an old plan off as the present one', () => {
  expect(draw({ observedGeneration: 1 })[2]).toBe('├─ Generation 2, not planned yet; what follows is of generation 1');
  expect(draw({ observedGeneration: 0 }).slice(-2)).toEqual(['├─ Machines: none', '└─ Add-ons: none']);
});

it("keeps a machine's text on its own line, with nothing that a terminal obeys", () => {
  const unit = fc.constantFrom('a', '\n', '\r', '\x1b[2J', '\x1b]0;', '\x07', '\x9b', '\u202e', '\u2028');
  const holding = (text) => {
    const trouble = { code: text, message: text, fix: text };
    return draw({
      backups: { failure: trouble },
      machines: [machine('a', 'Joining', { detail: text, trouble })],
      addons: [{ name: 'a', critical: false, state: 'Failed', detail: text, trouble }],
      conditions: [{ ...blockedCondition('Ready', trouble), message: `${text}.` }],
    });
  };
  const property = fc.property(fc.string({ unit, minLength: 1 }), (text) => {
    const lines = holding(text);
    expect(lines).toHaveLength(holding('a').length);
    expect(lines.join('')).not.toMatch(/[\p{Cc}\u202e\u2028]/u);
  });
  fc.assert(property, { seed: 5 });
});

describe('a diagnosis', () => {
  const usual = {
    code: 'Waiting',
    confidence: 'usual',
    waitingFor: 'Cloning',
    since: SINCE,
    message: 'It is slow.',
    fix: 'Look.',
  };
  const likely = { ...usual, code: 'NeverCalled', confidence: 'likely', waitingFor: 'Enrolling', message: 'Silent.' };
  const machines = [usual, usual, likely].map((diagnosis, index) => machine(`w${index}`, 'Booting', { diagnosis }));

  it('is drawn with its wait, and a usual cause only once', () => {
    const said = draw({ machines }).map((line) => line.replace(/^[^A-Za-z]+/, ''));
    const since = 'since 2026-01-01T00:00:00Z (4m10s ago)';
    expect(
      said
        .slice(
          said.findIndex((line) => line.startsWith('w0')),
          -1,
        )
        .filter((line) => !/^w\d/.test(line)),
    ).toEqual([
      ...[`Cloning, ${since}`, 'Usual cause: It is slow.', 'Look.', `Cloning, ${since}`],
      ...[`Enrolling, ${since}`, 'Likely cause (NeverCalled): Silent.', 'Fix: Look.'],
    ]);
  });

  it('is told to a wait at once if it is likely, and after a minute if it is usual', () => {
    const hints = (seconds) => hintsOf(status({ machines }), after(seconds));
    expect(hints(59).map(({ text }) => text)).toEqual([
      'machine w2 has waited 59s (Enrolling). Likely cause: Silent. Look.',
    ]);
    expect(new Set(hints(60).map(({ key }) => key)).size).toBe(2);
  });
});
