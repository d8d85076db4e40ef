import { Argument, type Command, InvalidArgumentError } from 'commander';
import { examples, nonEmpty } from './options';

interface ServeFlags {
  readonly data?: string;
  readonly advertise?: string;
  readonly port: number;
  readonly natsPort: number;
  readonly healthPort?: number;
}

export function declareServeCommand(program: Command): void {
  const service = new Argument('[service]', 'the one service to run');
  // For help and completion. `serve` itself refuses any other.
  service.argChoices = ['spec-store', 'renderer', 'rollout', 'vsphere-iso', 'addon-deployer'];
  program
    .command('serve')
    .description('Run Slipway itself: NATS and every service, or one replica of one service')
    .addArgument(service)
    .option('--data <dir>', 'where Slipway keeps its state and keys', nonEmpty)
    .option('--advertise <host>', 'the address at which machines reach Slipway; without it, loopback only', nonEmpty)
    .option('--port <port>', 'the port of the HTTPS API', parsePort, 8443)
    .option('--nats-port <port>', 'the port of NATS', parsePort, 4222)
    .option('--health-port <port>', 'serve health and metrics, one port for each service from this one up', parsePort)
    .addHelpText('after', examples('serve --data /var/lib/slipway --advertise 192.0.2.10'))
    .action(
      async (
        service: string | undefined,
        { data, advertise, port, natsPort, healthPort }: ServeFlags,
        command: Command,
      ) => {
        const hasPorts = ['port', 'natsPort'].some((name) => command.getOptionValueSource(name) === 'cli');
        await (
          await import('../serve/serve')
        ).serve({ service, data, advertise, port, natsPort, healthPort, hasPorts });
      },
    );
}

export function parsePort(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a port from 1 to 65535.');
  return Number(text);
}
