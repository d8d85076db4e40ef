import { createHmac, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { buckets, type DistressCall, type DistressRequest, MachineRef } from '@slipway/contracts';
import { logAbout, State } from '@slipway/runtime';
import { ClusterRecords } from '../clusters/cluster-records';
import { refusal } from '../refusals';
import { ClusterKeys } from '../secrets/cluster-keys';

/** Each write starts a pass. Another cause waits longer, so that a machine with two does not flap between them. */
const [REPEAT_AFTER_MS, REPLACE_AFTER_MS] = [15_000, 25_000];
const FORGET_AFTER_MS = 10 * 60_000;
/** The record must fit in one message. */
const MOST_CALLS = 100;

/** Apart from the enrolment token, since a machine with a wrong clock must send it to a server that it cannot verify. */
export function distressKeyOf({ cluster, machine }: MachineRef, enrolmentKey: string): string {
  const proof = createHmac('sha256', Buffer.from(enrolmentKey, 'base64')).update(`distress ${cluster} ${machine}`);
  return `${cluster}.${machine}.${proof.digest('base64url')}`;
}

/** Takes the word of machines that cannot report. It is only ever shown, and nothing is decided by it. */
@Injectable()
export class DistressCalls {
  constructor(
    private readonly state: State,
    private readonly records: ClusterRecords,
    private readonly keys: ClusterKeys,
  ) {}

  async take({ key, code, message, clock }: DistressRequest): Promise<void> {
    const { cluster, machine } = await this.identify(key);
    const nowMs = Date.now();
    const call = {
      at: new Date(nowMs).toISOString(),
      code,
      message: Buffer.from(message, 'base64').toString().slice(0, 1_500).trim(),
      clockAheadSeconds: clock - Math.floor(nowMs / 1_000),
    };
    const ageMs = ({ at }: DistressCall) => nowMs - Date.parse(at);
    await this.state.bucket(buckets.distress).modify(cluster, (stored = { machines: {} }) => {
      const calls = new Map(Object.entries(stored.machines));
      const last = calls.get(machine);
      if (last && ageMs(last) < (last.message === call.message ? REPEAT_AFTER_MS : REPLACE_AFTER_MS)) return stored;
      const kept = [...calls.set(machine, call)].filter(([, one]) => ageMs(one) < FORGET_AFTER_MS);
      return { machines: Object.fromEntries(kept.slice(0, MOST_CALLS)) };
    });
  }

  private async identify(key: string): Promise<MachineRef> {
    const [cluster, machine] = key.split('.');
    const ref = MachineRef.safeParse({ cluster, machine }).data;
    const keys = ref && (await this.records.find(ref.cluster)) && (await this.keys.read(ref.cluster));
    const [given, expected] = [Buffer.from(key), keys && Buffer.from(distressKeyOf(ref, keys.enrolmentKey))];
    if (!ref || given.length !== expected?.length || !timingSafeEqual(given, expected)) {
      throw refusal('Forbidden', 'The key is not valid.', "Send the one from the machine's ISO.");
    }
    logAbout(ref.cluster);
    await this.records.plannedMachine(ref);
    return ref;
  }
}
