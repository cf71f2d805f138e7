// Where each engine's thread starts, so that its bundle comes from a code cache.
import { loadBundle } from '../../core/load-bundle';

loadBundle(`./${process.argv[2]}.js`);
