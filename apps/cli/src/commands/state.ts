import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { AccessOptions } from '../state/admin-access';
import type { ExportOptions } from '../state/export';
import type { ImportOptions } from '../state/import';
import type { RotateOptions } from '../state/rotate';
import { examples, nonEmpty, outputOption, type OutputOptions, timeoutOption } from './options';
import { parsePort } from './serve';

const PASSPHRASE = '\nWithout --passphrase-file, SLIPWAY_STATE_PASSPHRASE is read, or else you are asked.';

/** libs/runtime declares Nest's classes as it loads, and the bundler keeps no order between chunks. */
const load = () => import('reflect-metadata').then(() => import('../state'));

/** These work on an installation's directory and its NATS, and need no login. */
function onInstallation(parent: Command, name: string): Command {
  return parent
    .command(name)
    .requiredOption('--data <dir>', "the installation's directory", (path) => resolve(nonEmpty(path)))
    .option('--nats-url <urls>', 'where its NATS cluster is reached from here, comma-separated', nonEmpty);
}

const passphraseOption = () =>
  new Option('--passphrase-file <path>', 'a file with the passphrase, or - for standard input').argParser(nonEmpty);

export function declareStateCommands(program: Command): void {
  const state = program.command('state').description("Back up Slipway's own state, or move it to a new installation");
  state.addHelpText(
    'after',
    examples(
      'state export --data /var/lib/slipway --out slipway.state',
      'state import --data /var/lib/slipway -f slipway.state',
    ),
  );

  onInstallation(state, 'export')
    .description('Write all state and keys to one encrypted file')
    .requiredOption('--out <file>', 'the file to write', nonEmpty)
    .addOption(passphraseOption())
    .option('--move', 'stop this installation for good first, so that another can take over')
    .addOption(timeoutOption().default('1m'))
    .addOption(outputOption())
    .addHelpText('after', PASSPHRASE)
    .addHelpText('after', examples('state export --data /var/lib/slipway --out slipway.state --move'))
    .action(async (options: ExportOptions) => (await load()).exportState(options));

  onInstallation(state, 'import')
    .description('Fill a new installation from an export')
    .requiredOption('-f, --file <path>', 'the export', nonEmpty)
    .addOption(passphraseOption())
    .addOption(new Option('--keys-only', 'write only the key files, for slipway setup').conflicts('natsUrl'))
    .option('--original-is-gone', 'accept an export that was made without --move')
    .option('--advertise <host>', "the address at which machines reach Slipway; the export's by default", nonEmpty)
    .option('--port <port>', "the port of the HTTPS API; the export's by default", parsePort)
    .option('--nats-port <port>', "the port of NATS; the export's by default", parsePort)
    .option('--strand-machines', "accept another address than the export's, which no existing machine will call")
    .addOption(outputOption())
    .addHelpText('after', PASSPHRASE)
    .addHelpText('after', examples('state import --data /var/lib/slipway -f slipway.state'))
    .action(async (options: ImportOptions) => (await load()).importState(options));

  onInstallation(state, 'resume')
    .description('Let an installation that was exported with --move run again')
    .requiredOption('--other-is-gone', 'confirm that no installation made from the export runs, or ever will')
    .addHelpText('after', examples('state resume --data /var/lib/slipway --other-is-gone'))
    .action(async (options: AccessOptions) => (await load()).resume(options));

  const masterKey = program.command('master-key').description('Manage the key that encrypts stored secrets');
  masterKey.addHelpText(
    'after',
    examples('master-key rotate --data /var/lib/slipway', 'master-key status --data /var/lib/slipway'),
  );

  onInstallation(masterKey, 'rotate')
    .description('Put everything under a new master key, or go on with a rotation that has begun')
    .addOption(timeoutOption().default('1m'))
    .addOption(outputOption())
    .addHelpText('after', examples('master-key rotate --data /var/lib/slipway'))
    .action(async (options: RotateOptions) => (await load()).rotateMasterKey(options));

  onInstallation(masterKey, 'status')
    .description('Show which keys the records, the key copies and the running replicas have')
    .addOption(outputOption())
    .addHelpText('after', examples('master-key status --data /var/lib/slipway'))
    .action(async (options: AccessOptions & OutputOptions) => (await load()).masterKeyStatus(options));
}
