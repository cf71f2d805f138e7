// Declares the subcommands. Each is loaded when it runs, and resolves to its exit code.
import { Command, Option } from 'commander';
import { MAX_CLOCK_MS } from '../core/cases/case';
import { version } from '../package.json';
import { CallCommand } from './call-command';
import { reportFailure, watchOutput, writeError } from './failure';
import { wholeNumber, withCallOptions, withReplace, withServerKind, withServerOptions, withTimeout } from './options';

const program = new Command('redis-lua')
  .description('Run, lint, test and debug Redis Lua scripts, with no server needed.')
  .version(version)
  .enablePositionalOptions()
  .configureOutput({ outputError: writeError })
  .exitOverride();

function callCommand(name: string): Command {
  const command = new CallCommand(name).copyInheritedSettings(program);
  program.addCommand(command);
  return command;
}

function exitWith(code: number): void {
  process.exitCode ||= code;
}

withCallOptions(
  callCommand('run')
    .description('run a script, as redis-cli --eval does')
    .usage('[options] FILE [KEY...] [, ARG...]')
    .argument('<FILE>', 'a Lua file, or FILE#NAME or FILE:LINE for a string in another language')
    .argument('[INPUT...]')
    .option('--case <NAME>', "take the keys, arguments, setup and clock from FILE's case file")
    .option('--function <NAME>', 'FILE is a Function library: load it and call NAME'),
).action(async (file, inputs, options) => exitWith(await (await import('./run')).run(file, inputs, options)));

withReplace(
  withServerOptions(
    program.command('load').description('load scripts or Function libraries, and print each SHA1 or name'),
  ),
)
  .argument('<FILE...>')
  .action(async (files, options) => exitWith(await (await import('./load')).load(files, options)));

withCallOptions(
  callCommand('evalsha')
    .description("run a script by its SHA1: the server's with --url, or else the project's")
    .usage('[options] SHA [KEY...] [, ARG...]')
    .argument('<SHA>')
    .argument('[INPUT...]'),
).action(async (sha, inputs, options) => exitWith(await (await import('./evalsha')).evalsha(sha, inputs, options)));

withServerOptions(
  program.command('kill').description('stop the script or function that keeps a live server busy'),
).action(async (options) => exitWith(await (await import('./kill')).kill(options)));

withServerOptions(
  withTimeout(
    withServerKind(program.command('test'))
      .description('run the cases in NAME.test.yaml files')
      .argument('[PATH...]', 'case files, scripts or folders')
      .option('-t, --filter <TEXT>', 'only the cases with TEXT in their name')
      .option('--coverage', 'print which lines and branches ran, and write coverage/lcov.info')
      .option('--junit <FILE>', 'write a JUnit report')
      .option('--watch', 'run again after each change'),
    'the time limit of each case',
  ),
).action(async (paths, options) => exitWith(await (await import('./test')).test(paths, options)));

withServerOptions(withServerKind(program.command('serve')))
  .description('serve the embedded engine to Redis clients, on 127.0.0.1')
  .usage('[options] [-- COMMAND...]')
  .argument('[COMMAND...]', 'run this with REDIS_URL, REDIS_HOST and REDIS_PORT set, and end with it')
  .passThroughOptions()
  .option('--port <N>', 'the port: 6379, or a free one with a command. 0 picks a free one', wholeNumber(0, 65535))
  .option('--now <MS>', 'fix the clock, in Unix milliseconds; CLOCK.ADVANCE moves it', wholeNumber(0, MAX_CLOCK_MS))
  .option('--coverage', 'at the end, print which lines and branches ran, and write coverage/lcov.info')
  .option('--profile', "at the end, show an estimate of Redis's time for each script, on stderr")
  .option('--profile-file <FILE>', 'write that estimate as a .cpuprofile, for a flame graph')
  .addHelpText('after', "\nWith --url, clients get a private copy of that server's data. The server is only read.")
  .action(async (command, options) => exitWith(await (await import('./serve')).serve(command, options)));

withServerKind(program.command('lint'))
  .description('check Lua files, scripts in the strings of other languages, or folders of them')
  .argument('[PATH...]', 'files and folders; the current folder by default')
  .addOption(new Option('--format <FORMAT>').choices(['text', 'json', 'sarif', 'github']).default('text'))
  .option('--fix', 'apply the fixes that are certain')
  .addOption(
    new Option('--fail-on <LEVEL>', 'the least level that gives exit code 1')
      .choices(['error', 'warning'])
      .default('warning'),
  )
  .option('--write-baseline', "accept today's findings, so that only new ones are reported")
  .action(async (paths, options) => exitWith(await (await import('./lint')).lint(paths, options)));

program
  .command('bundle')
  .description('print the bytes that Redis gets, with includes and prelude resolved')
  .argument('<FILE>')
  .action(async (file) => exitWith((await import('./bundle')).bundle(file)));

program
  .command('list')
  .description('list the scripts in files and folders, each with its SHA1, place and name')
  .argument('[PATH...]', 'files and folders; the current folder by default')
  .option('--json', 'print them as JSON')
  .action(async (paths, options) => exitWith((await import('./list')).list(paths, options)));

program
  .command('locate')
  .description("print the file and line of one of the project's scripts, or of an error in it")
  .argument('<TEXT...>', 'a SHA1, 7 or more of its first digits, an error from Redis, or a SLOWLOG line')
  // An error may start with a dash, as it does on the wire.
  .allowUnknownOption()
  .action(async (words) => exitWith((await import('./locate')).locate(words)));

program
  .command('lsp')
  .description('run the language server over stdio, for other editors')
  // Clients add options of their own, such as --stdio and --clientProcessId, which the server's library reads.
  .allowUnknownOption()
  .allowExcessArguments()
  .action(async () => void (await import('../server/main')));

program
  .command('dap')
  .description('run the debug adapter over stdio, for other editors')
  .allowUnknownOption()
  .allowExcessArguments()
  .action(async () => (await import('../debugger/main')).serveStdio());

watchOutput();
// Exiting explicitly skips the time that Node takes to free its heap.
process.once('beforeExit', () => process.exit());
program.parseAsync().catch((error) => exitWith(reportFailure(error)));
