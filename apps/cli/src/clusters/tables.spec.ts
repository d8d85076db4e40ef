import { expect, it } from '@jest/globals';
import { after, FULL, machine, status } from '../progress/status.fixture';
import { ADDON_COLUMNS, CLUSTER_COLUMNS, MACHINE_COLUMNS, narrow, tableOf } from './tables';

const clusterTable = (items, nowMs) => tableOf(narrow(CLUSTER_COLUMNS), items, nowMs);
const machineTable = (items, nowMs) => tableOf(narrow(MACHINE_COLUMNS), items, nowMs);
const addonTable = (items) => tableOf(narrow(ADDON_COLUMNS), items, 0);

it('lists clusters', () => {
  const clusters = [status({ ready: true, readyMachineCount: 3 }), status({ name: 'old', deleting: true })];
  expect(clusterTable(clusters, after(90))).toEqual([
    'NAME    STATUS     MACHINES   VERSION   GENERATION   ENDPOINT                  AGE',
    'first   Ready      3/3        v1.34.3   2            https://192.0.2.50:6443   1m30s',
    'old     Deleting   0/3        v1.34.3   2            https://192.0.2.50:6443   1m30s',
  ]);
});

it('shows a pause beside readiness', () => {
  const paused = { at: '2026-01-01T00:00:00Z', by: 'admin' };
  const rows = clusterTable([status({ ready: true, paused }), status({ paused })], after(0));
  expect(rows.map((row) => row.split(/ +/)[1])).toEqual(['STATUS', 'Ready,Paused', 'NotReady,Paused']);
});

it('lists machines, with a trouble in place of the detail', () => {
  const machines = [
    machine('a', 'Ready', { address: '192.0.2.100' }),
    machine('b', 'Planned', { detail: 'Cloning', trouble: FULL }),
  ];
  expect(machineTable(machines, after(5))).toEqual([
    'NAME   GROUP     ROLE   ADDRESS       STAGE     AGE   DETAIL',
    'a      workers   Node   192.0.2.100   Ready     5s',
    'b      workers   Node   <none>        Planned   5s    The datastore is full.',
  ]);
});

it('keeps text from a cluster on its own row', () => {
  expect(addonTable([{ name: 'dns', critical: true, state: 'Failed', detail: 'no\ndns   Ready\x1b[1A' }])).toEqual([
    'NAME   STATE    CRITICAL   DETAIL',
    'dns    Failed   yes        no dns   Ready',
  ]);
});
