import { Argument, type Command } from 'commander';
import type { Shell } from '../completion/scripts';
import { examples } from './options';

const LOADING = `
To load it in every shell:
  bash  add to ~/.bashrc:                source <(slipway completion bash)
  zsh   add to ~/.zshrc, after compinit: source <(slipway completion zsh)
  fish  save it as ~/.config/fish/completions/slipway.fish`;

export function declareCompletion(program: Command): void {
  program
    .command('completion')
    .description("Print a shell's script that completes commands, flags and names")
    .addArgument(new Argument('<shell>', 'the shell').choices(['bash', 'zsh', 'fish']))
    .addHelpText('after', LOADING)
    .addHelpText('after', examples('completion bash', 'completion fish > ~/.config/fish/completions/slipway.fish'))
    .action(async (shell: Shell) => (await import('../completion/scripts')).printScript(shell));

  program
    .command('__complete', { hidden: true })
    .argument('<line>', 'the command line up to the cursor')
    .action(async (line: string) => (await import('../completion/complete')).complete(program, line));
}
