// Where each thread starts, so that its bundle comes from a code cache.
import { parentPort } from 'node:worker_threads';
import { loadBundle, writeCodeCaches } from '../../core/load-bundle';

// A thread is ended from outside, with no event. So the build has it write its caches before each answer.
if (process.env.REDIS_LUA_WRITE_CODE_CACHE && parentPort) {
  const post = parentPort.postMessage.bind(parentPort);
  parentPort.postMessage = (message: object): void => {
    if ('id' in message) writeCodeCaches();
    post(message);
  };
}
loadBundle(`./${process.argv[2]}.js`);
