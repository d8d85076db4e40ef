import type { TimelineEvent, TimelineUpdate } from '@slipway/contracts';
import type { OutputOptions } from '../commands/options';
import { type Client, connect } from '../server/client';
import { keepFollowing } from '../server/reconnect';
import { cutShort } from '../server/server-failure';
import { jsonLine, printLines, printNote } from '../terminal/output';
import { growingTable } from '../terminal/table';

export interface EventsOptions extends OutputOptions {
  readonly follow?: boolean;
}

const HEADER = ['TIME', 'LEVEL', 'OBJECT', 'REASON', 'MESSAGE'];

export async function events(name: string, { follow = process.stdout.isTTY, output }: EventsOptions): Promise<void> {
  const client = await connect();
  const table = growingTable([0, 'warning'.length]);
  const printed = new Set<string>();

  for await (const update of follow ? followTimeline(client, name) : client.readTimeline(name, false)) {
    if (update.event === 'deleted') printNote(`Cluster ${name} has been deleted.`);
    if (update.event === 'end' && printed.size === 0) printNote(`Cluster ${name} has no events yet.`);
    if (update.event !== 'events') return;

    const header = printed.size === 0 ? [HEADER] : [];
    const news = update.events.filter(({ id }) => !printed.has(id) && printed.add(id));
    if (news.length === 0) continue;
    if (!(await printLines(output === 'json' ? news.map(jsonLine) : table([...header, ...news.map(rowOf)])))) return;
  }
  throw cutShort(client.server, 'events may be missing');
}

/** Another cluster may take the name during an outage, and its timeline is not the one that was asked for. */
function followTimeline(client: Client, name: string): AsyncGenerator<TimelineUpdate> {
  let followed: string | undefined;
  return keepFollowing(client.server, async function* (): AsyncGenerator<TimelineUpdate> {
    const { uid } = await client.readCluster(name);
    followed ??= uid;
    if (uid === followed) yield* client.readTimeline(name, true);
    else yield { event: 'deleted' };
  });
}

function rowOf({ at, level, kind, name, reason, message }: TimelineEvent): string[] {
  return [at.replace(/\.\d+/, ''), level, name === undefined ? kind : `${kind}/${name}`, reason, message];
}
