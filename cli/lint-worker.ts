// The second thread of a long lint.
import { Channel } from '../runner/thread/channel';
import { tuneV8ForTwoThreads } from '../server/v8-tuning';
import { lintShare } from './lint-share';

const methods = { lintShare };
export type Methods = typeof methods;

// The flags hold for both threads. Set any earlier, they would make this bundle's code cache void.
tuneV8ForTwoThreads();
new Channel().serve(methods);
