// Reads the errors of scripts, as Redis words them and as logs repeat them.
import { type Bytes, toText } from '../bytes';

/** What names a script in text that was copied from a log. */
interface ScriptMention {
  /** A log line may also hold a commit's hash, so there can be several. */
  shas: string[];
  functionName?: string;
}

/** The command as redis-cli, MONITOR or a log shows it. */
const FCALL = /\bfcall(?:_ro)?["',]*\s+(?:\d+\) )?["']?(\w+)/i;

/** Reads an `FCALL`, `script: SHA, on @user_script:3`, Redis 6's `call to f_SHA`, `script: NAME, on @user_function:3`, or a SHA. */
export function readMention(text: string): ScriptMention | undefined {
  const shas = text.toLowerCase().match(/(?<![0-9a-f])[0-9a-f]{40}(?![0-9a-f])/g) ?? [];
  const functionName = (/\bscript: (\w+), on @user_function/.exec(text) ?? FCALL.exec(text))?.[1];
  return shas.length > 0 || functionName ? { shas: [...new Set(shas)], functionName } : undefined;
}

/** For text in which `readMention` finds nothing. */
export function whyNoMention(text: string): string {
  if (!/\bscript: on @user_(script|function):\d/.test(text)) return 'This holds no SHA1 and names no function.';
  const advice = "Take it from the application's EVALSHA or FCALL, or from a SLOWLOG or MONITOR line.";
  return `Valkey 9.1 leaves the SHA1 or the function's name out of its errors. ${advice}`;
}

/** An error without the end that names its script and line. */
export function withoutScriptName(error: string): string {
  return error.replace(/ script: \w+(, on .*)?\.$/, '');
}

/** Why the engine stopped a script, to go into a sentence of ours. */
export function stopCause(error: Bytes): string {
  return withoutScriptName(toText(error)).replace(/^ERR /, '');
}
