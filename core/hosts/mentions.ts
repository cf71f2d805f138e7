// Text searches that spare nearly all files the parser.
import type { SourceFile } from '../script/script';

/** A use of what only Redis's Lua has. Before a name there may be the `n` of `\n`, but no part of a longer name. */
export const MENTION =
  /(?<![A-Z_])(?:KEYS|ARGV) ?\[(?!0)|(?:#|pairs\(|unpack\(|concat\(|getn\(|return \{?)(?:KEYS|ARGV)\b|#!lua|(?:redis|server)\.(?:p?call\b|(?:error|status)_reply|sha1hex|log\( ?(?:redis|server)\.|setresp|set_repl|register_function|acl_check_cmd|REDIS_VERSION)/;

/** A script that is made only of names, as in `eval(HELPERS + BODY)` or `lua = format(TEMPLATE, n)`. */
export const JOINED_NAMES =
  /(?:lua|script|eval)\w{0,40}\W{1,8}?(?:[\w.:]{1,80}\s*(?:\+|\.\.|<>| \.)(?= ?[\w$@])|[$#]?\{(?=[A-Z_a-z][\w.:]*\})|(?:\w+\.)?(?:format|sprintf)!?\((?=[\w.:]+,)|[\w.]{1,80}\.format(?:ted)?\()/gi;

export function mayHoldScripts({ path, text }: SourceFile): boolean {
  // Ruby has an `ARGV` of its own.
  if (/\.(?:rb|rake)$/i.test(path) && !/KEYS|redis|valkey|lua|eval|\.p?call/i.test(text)) return false;
  return MENTION.test(text) || (/redis|valkey/i.test(text) && text.search(JOINED_NAMES) >= 0);
}
