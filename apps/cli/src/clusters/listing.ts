import { jsonLine, printLines, printList, printNote } from '../terminal/output';
import { oneLine } from '../terminal/printable';
import { growingTable } from '../terminal/table';
import { type Column, narrow, tableOf } from './tables';

export interface GetOptions {
  readonly output: 'text' | 'json' | 'wide' | 'name';
  readonly headers: boolean;
  readonly watch?: boolean;
}

interface Named {
  readonly name: string;
  /** A cluster's name may pass to another. */
  readonly uid?: string;
}

export interface Listing<Item> {
  readonly columns: readonly Column<Item>[];
  readonly whenEmpty: string;
  readonly read: () => Promise<readonly Item[]>;
  /** The whole list, at first and after each change. */
  readonly watch: () => AsyncIterable<readonly Item[]>;
}

export async function printListing<Item extends Named>(listing: Listing<Item>, options: GetOptions): Promise<void> {
  const { output, headers } = options;
  const columns = output === 'wide' ? listing.columns : narrow(listing.columns);
  if (options.watch) return printChanges({ ...listing, columns }, options);
  const items = await listing.read();
  const lines =
    output === 'name'
      ? items.map(({ name }) => oneLine(name))
      : tableOf(columns, items, Date.now()).slice(headers ? 0 : 1);
  printList(output === 'json' ? 'json' : 'text', items, lines, listing.whenEmpty);
}

async function printChanges<Item extends Named>(listing: Listing<Item>, { output, headers }: GetOptions) {
  const { columns } = listing;
  const table = growingTable(columns.map(({ header, room = 0 }) => Math.max(header.length, room)));
  let header = headers ? [columns.map((column) => column.header)] : [];
  let known: Map<string, Item> | undefined;

  for await (const items of listing.watch()) {
    const nowMs = Date.now();
    const rowOf = (item: Item) => columns.map(({ cell }) => cell(item, nowMs));
    const lastRowOf = (item: Item) => columns.map(({ cell, gone }) => gone ?? cell(item, nowMs));
    // Both sides are drawn at the same moment, so that growing older is no change.
    const shown = (item: Item) => JSON.stringify(output === 'json' ? item : rowOf(item));
    const differs = (earlier: Item | undefined, item: Item) =>
      earlier !== item && (!earlier || shown(earlier) !== shown(item));

    const present = new Map(items.map((item) => [item.uid ?? item.name, item]));
    const gone = [...(known ?? [])].filter(([key]) => !present.has(key)).map(([, item]) => item);
    const changed = [...present].filter(([key, item]) => differs(known?.get(key), item)).map(([, item]) => item);
    if (!known && items.length === 0 && output !== 'json') printNote(listing.whenEmpty);
    known = present;
    if (gone.length + changed.length === 0) continue;

    const draw = () => {
      if (output === 'json') return [...gone.map((item) => ({ ...item, deleted: true })), ...changed].map(jsonLine);
      if (output === 'name') return [...gone, ...changed].map(({ name }) => oneLine(name));
      return table([...header, ...gone.map(lastRowOf), ...changed.map(rowOf)]);
    };
    if (!(await printLines(draw()))) return;
    header = [];
  }
}
