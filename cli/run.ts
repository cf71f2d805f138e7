import path from 'node:path';
import { findProject } from '../core/project/project';
import { loadRunnable } from '../core/script/load';
import { calleeOf } from '../runner/callee';
import { call } from './call';
import type { CallOptions } from './options';

export interface RunOptions extends CallOptions {
  function?: string;
}

export function run(file: string, inputs: string[], options: RunOptions): Promise<number> {
  return call(inputs, options, async () => ({
    callee: calleeOf(loadRunnable(file), options.function, '--function'),
    flavor: findProject(path.dirname(file)).flavor,
  }));
}
