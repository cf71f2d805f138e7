import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { encodeInputs, inputsFromSetupFile } from '../client/inputs/inputs';
import { renderResult } from '../client/result/render-result';
import { buildRequest } from '../client/running/run';
import { entryPointsOf, scriptsOf } from '../client/scripts/document-scripts';
import { EMBEDDED } from '../client/targets/destination';
import { formatReply } from '../core/format-reply';
import { EmbeddedTarget } from '../runner/embedded/embedded-target';
import { programPath } from '../test/support/programs';
import { startRedis } from '../test/support/redis-server';
import { type Comparison, timeInTurns } from './comparison';

const FILE = path.join(__dirname, '..', 'examples', 'leaderboard.lua');
const ROUNDS = 100;

/** All that the extension does between Run and the message to the result view. VS Code's drawing is not in it. */
export async function measure(): Promise<Comparison[]> {
  const inputs = inputsFromSetupFile(readFileSync(FILE.replace(/lua$/, 'setup'), 'utf8'));
  const text = readFileSync(FILE, 'utf8');
  const read = (file: string): string | undefined => (file === FILE ? text : undefined);
  const engine = new EmbeddedTarget();
  const server = await startRedis();
  const cli = (...args: string[]): string =>
    execFileSync(programPath('redis-cli'), ['-p', `${server.port}`, '--no-raw', ...args], { encoding: 'utf8' });
  const peer = (): string => cli('--eval', FILE, ...inputs.keys, ',', ...inputs.args).trimEnd();
  const ours = async (): Promise<string> => {
    const [entryPoint] = entryPointsOf(scriptsOf(FILE, read, () => [])[0], read);
    const request = buildRequest(entryPoint, inputs, EMBEDDED);
    const result = await engine.run(request);
    JSON.stringify(
      renderResult({ entryPoint, inputs, destination: EMBEDDED, request, result, finishedAt: Date.now() }, []),
    );
    return formatReply(result.reply);
  };
  try {
    for (const { argv } of encodeInputs(inputs).setup) cli(...argv);
    if ((await ours()) !== peer()) throw new Error('The engine and Redis gave different replies.');
    const times = await timeInTurns({ ours, peer }, ROUNDS);
    return [{ job: 'a warm run with its trace', ours: times.ours, peers: { 'redis-cli --eval': times.peer } }];
  } finally {
    await engine.close();
    await server.stop();
  }
}
