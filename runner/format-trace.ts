import { toText } from '../core/bytes';
import { showWords } from '../core/display';
import { previewReply } from '../core/format-reply';
import type { LogLine, TracedCall } from './target';

export const LOG_LEVELS = ['debug', 'verbose', 'notice', 'warning'];
/** A trace line is for reading: a longer word, or more words, are cut. */
const TRACED_WORD_BYTES = 200;
const TRACED_WORDS = 40;

export function formatLog({ level, message }: LogLine): string {
  return `${level === 'debug' ? level : `log ${LOG_LEVELS[level]}`}: ${toText(message)}`;
}

export function formatCall({ argv, reply }: TracedCall): string {
  return `${showWords(argv, TRACED_WORDS, TRACED_WORD_BYTES)} -> ${previewReply(reply)}`;
}
