import { type Benchmark, type Figures, type Sample, withEnds } from '../benchmark';
import { familyUsage, usageOf } from '../site/usage';
import { MEMBERS, PlayedFleet, WORKERS } from './played-fleet';
import { followMemory, measureIdle, measureReaction, measureRecovery } from './probes';

const CLUSTERS = Number(process.env.SLIPWAY_BENCH_CLUSTERS ?? 500);
const SCALE = 10;
/** One whole round of the services' slow timers. */
const IDLE_SECONDS = Number(process.env.SLIPWAY_BENCH_IDLE_SECONDS ?? 300);

/** A run takes a quarter of an hour, and one that fails should not lose what it has measured. */
function tell(figures: Figures): Figures {
  console.error(JSON.stringify(figures));
  return figures;
}

function settleFleet(
  scratch: string,
  clusters: number,
  probe?: (fleet: PlayedFleet) => Promise<Figures>,
): Promise<Sample> {
  return withEnds(async (onEnd) => {
    const fleet = await PlayedFleet.start(scratch, onEnd);
    const [began, own] = [performance.now(), usageOf(process.pid)];
    const readPeak = followMemory(fleet, onEnd);
    await fleet.create(clusters);
    await fleet.settle();
    const value = (performance.now() - began) / 1_000;
    const spent = familyUsage(fleet.slipway.pid).map(
      ({ name, cpuSeconds }) => [`cpuSeconds.${name}`, cpuSeconds] as const,
    );
    const figures = {
      clusters,
      ...Object.fromEntries(spent),
      'cpuSeconds.stand-ins': usageOf(process.pid).cpuSeconds - own.cpuSeconds,
    };
    tell({ seconds: value, ...figures, ...readPeak() });
    await fleet.confirmReady();
    return { value, figures: { ...figures, ...(await probe?.(fleet)), ...readPeak() } };
  });
}

export const fleet: Benchmark = {
  name: 'fleet',
  description: `Settling ${CLUSTERS} clusters of ${MEMBERS + WORKERS} machines, beside ${SCALE} times the time of ${CLUSTERS / SCALE}`,
  unit: 's',
  runs: 3,
  standIns:
    "The services and NATS are real, and vCenter is VMware's simulator. Machines are lightweight agents that speak the " +
    "real protocol, and each cluster's etcd and Kubernetes API are stand-ins.",
  prepare(scratch) {
    let hasIdled = false;
    const probe = async (played: PlayedFleet) => {
      const idle = hasIdled ? {} : tell(await measureIdle(played, IDLE_SECONDS));
      hasIdled = true;
      const reaction = tell(await measureReaction(played, CLUSTERS));
      return { ...idle, ...reaction, ...tell(await measureRecovery(played)) };
    };
    return {
      slipway: () => settleFleet(scratch, CLUSTERS, probe),
      async baseline() {
        const { value, figures } = await settleFleet(scratch, CLUSTERS / SCALE);
        return { value: value * SCALE, figures };
      },
    };
  },
};
