import type { ClusterStatus, MachineStatus } from '@slipway/contracts';
import { count, formatAge } from '@slipway/presentation';
import { detailOf, NO_ADDRESS } from '../clusters/tables';
import { oneLine } from '../terminal/printable';
import { clip, formatTable } from '../terminal/table';
import { describeCluster } from './changes';

export interface Screen {
  readonly columns: number;
  readonly rows: number;
  readonly colour: boolean;
}

const [RED, GREEN] = [31, 32];

/** The heading, the cluster's line, the add-ons' line, the count of hidden machines, and the cursor's own row. */
const OTHER_ROWS = 5;

/** The live table. It never exceeds the screen, since a line that wraps or scrolls away cannot be drawn over. */
export function drawFrame(status: ClusterStatus, nowMs: number, screen: Screen): string[] {
  const machines = mostTelling(status.machines, Math.max(0, screen.rows - OTHER_ROWS));
  const hidden = status.machines.length - machines.length;
  const [heading = '', ...rows] = formatTable([
    ['MACHINE', 'STAGE', 'FOR', 'ADDRESS', 'DETAIL'],
    ...machines.map((machine) => [
      machine.name,
      machine.stage,
      formatAge(machine.stageSince, nowMs),
      machine.address ?? NO_ADDRESS,
      detailOf(machine),
    ]),
  ]);
  const addons = status.addons.map(({ name, state }) => `${name} ${state}`).join(', ');

  const draw = (text: string, colour?: number) => {
    const line = clip(text, screen.columns - 1);
    return screen.colour && colour !== undefined ? `\x1b[${colour}m${line}\x1b[0m` : line;
  };
  return [
    ...(machines.length > 0 ? [draw(heading)] : []),
    ...machines.map((machine, index) => draw(rows[index] ?? '', colourOf(machine))),
    ...(hidden > 0 ? [draw(`and ${count(hidden, 'more machine')}`)] : []),
    ...(addons === '' || status.deleting ? [] : [draw(oneLine(`Add-ons: ${addons}`))]),
    draw(oneLine(`Cluster ${status.name}: ${describeCluster(status)}`)),
  ].slice(-Math.max(1, screen.rows - 1));
}

/** When not all fit, those in trouble come first and Ready ones last. */
function mostTelling(machines: readonly MachineStatus[], room: number): readonly MachineStatus[] {
  if (machines.length <= room) return machines;
  const rank = ({ trouble, stage }: MachineStatus) => (trouble ? 0 : stage === 'Ready' ? 2 : 1);
  return machines.toSorted((a, b) => rank(a) - rank(b)).slice(0, room);
}

function colourOf({ trouble, stage }: MachineStatus): number | undefined {
  if (trouble) return RED;
  return stage === 'Ready' ? GREEN : undefined;
}
