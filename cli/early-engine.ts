// Imported before all else: the engine's thread takes longer to start than the rest of a small run.
import { EmbeddedTarget } from '../runner/embedded/embedded-target';

const [subcommand, ...words] = process.argv.slice(2);
const likelyNeeded = /^(run|load|evalsha)$/.test(subcommand) && !words.some((word) => /^--(url|help)/.test(word));

/** A wrong guess costs only time, as an idle engine keeps no process alive. */
export const earlyEngine = likelyNeeded ? new EmbeddedTarget() : undefined;
