import { type Command, Option } from 'commander';
import type { BackupOptions, ListOptions } from '../backups/backup';
import type { RestoreOptions } from '../backups/restore';
import {
  CLUSTER,
  examples,
  fileOption,
  nonEmpty,
  outputOption,
  timeoutOption,
  waitTimeoutOption,
  YES_TO_NAME,
} from './options';

export function declareBackupCommands(program: Command): void {
  program
    .command('backup')
    .description("Take a backup of a cluster's etcd, and wait until it is stored")
    .argument(...CLUSTER)
    .addOption(timeoutOption())
    .addOption(outputOption())
    .addHelpText('after', examples('backup prod', 'backup prod -o json'))
    .action(async (name: string, options: BackupOptions) => (await import('../backups/backup')).backup(name, options));

  program.commands
    .find((command) => command.name() === 'get')
    ?.command('backups')
    .alias('backup')
    .description("List a cluster's backups, also after it was deleted")
    .argument(...CLUSTER)
    .addOption(fileOption().makeOptionMandatory(false))
    .addOption(outputOption())
    .addHelpText('after', '\nWith -f, the store is the one in that spec.')
    .addHelpText('after', examples('get backups prod', 'get backups prod -f cluster.yaml'))
    .action(async (name: string, options: ListOptions) =>
      (await import('../backups/backup')).getBackups(name, options),
    );

  program
    .command('restore')
    .description("Put a backup in place of a cluster's data, or create a deleted cluster from one")
    .argument(...CLUSTER)
    .option('--from <backup>', "the backup's name, as get backups lists it", nonEmpty)
    .addOption(fileOption().makeOptionMandatory(false))
    .option(...YES_TO_NAME)
    .option('--wait', 'show progress, and exit 0 only when the restored cluster is Ready')
    .addOption(waitTimeoutOption())
    .addOption(
      new Option('--cancel', 'call off a restore that has stopped nothing yet').conflicts(['from', 'file', 'wait']),
    )
    .addOption(outputOption())
    .addHelpText('after', "\nWith -f, a cluster that does not exist gets that spec in place of the backup's own.")
    .addHelpText('after', examples('restore prod --from prod-20300101t120000z-3fa9c1 --wait', 'restore prod --cancel'))
    .action(async (name: string, options: RestoreOptions, command: Command) => {
      const load = () => import('../backups/restore');
      if (options.cancel) return (await load()).cancelRestore(name, options);
      if (options.from === undefined) return command.error("error: give '--from <backup>' or '--cancel'");
      return (await load()).restore(name, options.from, options);
    });
}
