import type { MarkupContent } from 'vscode-languageserver';

/** Users' text goes only into these blocks, whose fence is longer than any run of backticks in it. */
export function codeBlock(code: string, language = 'lua'): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

export function markdown(...paragraphs: (string | undefined | false)[]): MarkupContent {
  return { kind: 'markdown', value: paragraphs.filter(Boolean).join('\n\n') };
}
