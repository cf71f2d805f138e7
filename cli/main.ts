#!/usr/bin/env node
// Declares the subcommands. Each is loaded when it runs, and resolves to its exit code.
import { Command } from 'commander';
import { version } from '../package.json';
import { reportFailure, watchOutput, writeError } from './failure';

const program = new Command('redis-lua')
  .description('Run, lint, test and debug Redis Lua scripts, with no server needed.')
  .version(version)
  .enablePositionalOptions()
  .configureOutput({ outputError: writeError })
  .exitOverride();

function exitWith(code: number): void {
  process.exitCode ||= code;
}

watchOutput();
program.parseAsync().catch((error) => exitWith(reportFailure(error)));
