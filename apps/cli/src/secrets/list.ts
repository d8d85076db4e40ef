import type { OutputOptions } from '../commands/options';
import { connect } from '../server/client';
import { printList } from '../terminal/output';
import { formatTable } from '../terminal/table';

export async function listSecrets({ output }: OutputOptions): Promise<void> {
  const secrets = await (await connect()).listSecrets();
  const rows = secrets.map(({ name, keys, damaged }) => [name, damaged ? '<damaged: set it again>' : keys.join(',')]);
  const table = formatTable([['NAME', 'KEYS'], ...rows]);
  printList(output, secrets, table, 'There are no secrets. `slipway secret set NAME` stores one.');
}
