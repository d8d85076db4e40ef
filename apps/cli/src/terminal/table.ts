import { oneLine } from './printable';

const GAP = 3;

type Rows = readonly (readonly string[])[];

/** Aligned columns in kubectl's manner, one line for each row. */
export function formatTable(rows: Rows): string[] {
  return growingTable()(rows);
}

/** For rows that keep coming. A column starts at its given width, and widens when it must but never narrows. */
export function growingTable(least: readonly number[] = []): (rows: Rows) => string[] {
  const widths = [...least];
  return (rows) => {
    const cells = rows.map((row) => row.map(oneLine));
    for (const row of cells)
      row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
    return cells.map((row) =>
      row
        .map((cell, column) => cell.padEnd((widths[column] ?? 0) + GAP))
        .join('')
        .trimEnd(),
    );
  };
}

export function clip(line: string, width: number): string {
  const characters = Array.from(line);
  return characters.length <= width ? line : `${characters.slice(0, Math.max(0, width - 1)).join('')}…`;
}
