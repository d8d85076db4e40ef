import { type Command, Option } from 'commander';
import type { CopyOptions } from '../assets/copy';
import type { ListOptions } from '../assets/list';
import { examples, fileOption, nonEmpty, outputOption } from './options';

const LOGINS = `
Images need skopeo, and use the logins of \`skopeo login\`. Files are uploaded with HTTP PUT, as SLIPWAY_FILES_LOGIN
(user:password) if that is set.`;

const place = (flags: string, description: string) => new Option(flags, description).argParser(nonEmpty);

export function declareAssetsCommands(program: Command): void {
  const assets = program
    .command('assets')
    .description('List the images and files that a spec needs, or copy them to its mirrors')
    .addHelpText('after', examples('assets -f cluster.yaml', 'assets copy -f cluster.yaml'));

  assets
    .command('list', { isDefault: true })
    .description('List every image and file, with where machines will fetch it (the default)')
    .addOption(fileOption())
    .addOption(outputOption())
    .addHelpText('after', examples('assets list -f cluster.yaml', 'assets list -f cluster.yaml -o json'))
    .action(async (options: ListOptions) => (await import('../assets/list')).list(options));

  assets
    .command('copy')
    .description("Copy them to the spec's mirrors")
    .addOption(fileOption())
    .addOption(new Option('--only <kind>', 'copy one kind').choices(['images', 'files']))
    .addOption(place('--to-dir <dir>', 'save to a directory instead, to carry into an air gap'))
    .addOption(place('--from-dir <dir>', 'read such a directory').conflicts(['toDir', 'fromProxy', 'fromRepository']))
    .addOption(place('--from-proxy <host/path>', 'read images through another mirror, laid out as containerProxy'))
    .addOption(place('--from-repository <url>', 'read files from another mirror, laid out as fileRepository'))
    .option('--overwrite', 'replace a tag or a file that the mirror has with other contents')
    .addOption(outputOption())
    .addHelpText('after', LOGINS)
    .addHelpText(
      'after',
      examples('assets copy -f cluster.yaml --to-dir /media/usb', 'assets copy -f cluster.yaml --from-dir /media/usb'),
    )
    .action(async (options: CopyOptions) => (await import('../assets/copy')).copy(options));
}
