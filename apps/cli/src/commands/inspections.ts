import { type Command, Option } from 'commander';
import type { EventsOptions } from '../inspect/events';
import type { LogsOptions } from '../inspect/logs';
import type { SupportOptions } from '../inspect/support-bundle';
import { CLUSTER, examples, MACHINE, nonEmpty, outputOption } from './options';

export function declareInspections(program: Command): void {
  program
    .command('logs')
    .description("Print a machine's journal, cloud-init's output and static pods' logs, with no SSH")
    .argument(...CLUSTER)
    .argument(...MACHINE)
    .option('-u, --unit <unit>', 'only this systemd unit or static pod, or cloud-init, or journal')
    .option('-f, --follow', 'keep printing new lines')
    .option('--tail <count>', "how many of each source's last lines to begin with (default: 500)")
    .addOption(outputOption())
    .addHelpText('after', examples('logs prod MACHINE', 'logs prod MACHINE --unit kubelet --tail 20 --follow'))
    .action(async (name: string, machine: string, options: LogsOptions) =>
      (await import('../inspect/logs')).logs(name, machine, options),
    );

  program
    .command('events')
    .description("Follow a cluster's timeline")
    .argument(...CLUSTER)
    .option('-f, --follow', 'keep printing new events; the default on a terminal')
    .addOption(new Option('-w, --watch', 'the same as --follow').implies({ follow: true }))
    .option('--no-follow', 'print what is kept, and end; the default in a pipe or a file')
    .addOption(outputOption())
    .addHelpText('after', examples('events prod', 'events prod --no-follow', 'events prod --follow -o json'))
    .action(async (name: string, options: EventsOptions) => (await import('../inspect/events')).events(name, options));

  program
    .command('support-bundle')
    .description("Pack a cluster's status, timeline and logs into one file, with secrets removed")
    .argument(...CLUSTER)
    .option('--out <file>', 'a new .tar.gz; by default slipway-support-CLUSTER-TIME.tar.gz', nonEmpty)
    .addOption(outputOption())
    .addHelpText('after', examples('support-bundle prod', 'support-bundle prod --out prod.tar.gz'))
    .action(async (name: string, options: SupportOptions) =>
      (await import('../inspect/support-bundle')).supportBundle(name, options),
    );
}
