import type { Script } from '../../core/script/script';
import type { Finding, LintOptions } from './finding';

export function lintScript(_script: Script, _options: LintOptions = {}): Finding[] {
  throw new Error('Linting is not implemented yet.');
}
