import { spawn } from 'node:child_process';
import { join } from 'node:path';

export interface RunOptions {
  readonly input?: string;
  /** Beside the agent's own. */
  readonly env?: Readonly<Record<string, string>>;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  /** Once it has printed this many characters, the program is ended and counts as having succeeded. */
  readonly enoughCharacters?: number;
}

export interface Outcome {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** The agent's only way to its machine. */
export interface Host {
  /** Where a path of the machine is to be opened. */
  path(path: string): string;
  /** Resolves whatever the exit status; a program that is not there gives 127, as in a shell. */
  run(argv: readonly string[], options?: RunOptions): Promise<Outcome>;
  log(line: string): void;
}

export const PROGRAM_DIRECTORIES = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];

/** `ctr` prints progress without end. */
const KEPT_CHARACTERS = 1 << 20;

export function runProgram(argv: readonly string[], options: RunOptions = {}) {
  const { input, timeoutMs = 60_000, signal, enoughCharacters = Infinity } = options;
  const [program = '', ...args] = argv;
  return new Promise<Outcome>((resolve, reject) => {
    const env = { ...process.env, ...options.env, PATH: PROGRAM_DIRECTORIES.join(':'), LC_ALL: 'C' };
    const child = spawn(program, args, { env, signal, killSignal: 'SIGKILL' });
    const output = { stdout: '', stderr: '' };
    const deadline = setTimeout(() => {
      child.kill('SIGKILL');
      resolve({ ...output, status: 124, stderr: `${output.stderr}\n${program} took over ${timeoutMs / 1000} s` });
    }, timeoutMs);
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        output[stream] = (output[stream] + text).slice(-KEPT_CHARACTERS);
        if (output.stdout.length < enoughCharacters) return;
        resolve({ ...output, status: 0 });
        child.kill('SIGKILL');
      });
    }
    // A program may exit without reading its input; its status tells the story.
    child.stdin.on('error', () => undefined).end(input);
    child.on('error', (error: NodeJS.ErrnoException) => {
      clearTimeout(deadline);
      if (error.code === 'ENOENT') resolve({ status: 127, stdout: '', stderr: `${program} is not installed` });
      else reject(error);
    });
    child.on('close', (status) => {
      clearTimeout(deadline);
      resolve({ ...output, status: status ?? 128 });
    });
  });
}

export const localHost: Host = {
  path: (path) => join('/', path),
  run: runProgram,
  log: (line) => console.log(line),
};

/** The program's output. Throws unless it succeeds. */
export async function outputOf(host: Host, argv: readonly string[], options?: RunOptions): Promise<string> {
  const { status, stdout, stderr } = await host.run(argv, options);
  if (status !== 0) throw new Error(`${argv.join(' ')} ended with status ${status}: ${stderr.trim()}`);
  return stdout;
}
