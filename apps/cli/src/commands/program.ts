import { Command } from 'commander';
import { declareAccessCommands } from './access';
import { declareAssetsCommands } from './assets';
import { declareBackupCommands } from './backups';
import { declareClusterCommands } from './clusters';
import { declareCompletion } from './completion';
import { declareOfflineCommands } from './offline';
import { examples } from './options';
import { declareServeCommand } from './serve';
import { declareSetupCommands } from './setup';
import { declareStateCommands } from './state';

const EPILOGUE = `
Environment:
  SLIPWAY_SERVER, SLIPWAY_TOKEN, SLIPWAY_CA_FILE  win over the saved login
  NO_COLOR                                        turns colour off

Exit status: 0 done, 1 refused or failed, 2 wrong usage.`;

/** This folder only declares commands. Each action imports its code, so that a run loads no other command's. */
export function buildProgram(version: string): Command {
  const program = new Command('slipway')
    .description('Turns one YAML spec into running Kubernetes clusters on vSphere, and keeps them running.')
    .version(version)
    .exitOverride()
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText(
      'after',
      examples('validate -f cluster.yaml', 'apply -f cluster.yaml --wait', 'kubeconfig prod > prod.kubeconfig'),
    )
    .addHelpText('after', EPILOGUE);
  declareOfflineCommands(program.commandsGroup('Offline:'));
  declareAssetsCommands(program.commandsGroup('Mirrors:'));
  declareClusterCommands(program.commandsGroup('Clusters:'));
  declareBackupCommands(program.commandsGroup('Backups:'));
  declareAccessCommands(program.commandsGroup('The server:'));
  declareServeCommand(program);
  declareSetupCommands(program);
  declareStateCommands(program);
  declareCompletion(program.commandsGroup('Help:'));
  return program.helpCommand(true);
}
