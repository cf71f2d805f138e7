import type { RE2JS } from 're2js';

/** RE2 matches in linear time, as Redis's own engines do. It is loaded on first use, since few scripts need it. */
export function compileRegularExpression(pattern: string): RE2JS | undefined {
  const { RE2JS, RE2JSException }: typeof import('re2js') = require('re2js');
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    if (error instanceof RE2JSException) return undefined;
    throw error;
  }
}
