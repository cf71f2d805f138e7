import path from 'node:path';
import { cpp } from './cpp';
import { csharp } from './csharp';
import { elixir } from './elixir';
import { go } from './go';
import { java } from './java';
import { javascript, tsx, typescript } from './javascript';
import { kotlin } from './kotlin';
import type { HostLanguage } from './language';
import { lua } from './lua';
import { php } from './php';
import { python } from './python';
import { ruby } from './ruby';
import { rust } from './rust';
import { scala } from './scala';

export const HOST_LANGUAGES: HostLanguage[] = [
  ...[javascript, typescript, tsx, python, go, ruby, java, csharp, php],
  ...[rust, kotlin, scala, elixir, cpp, lua],
];

const BY_ENDING = new Map(HOST_LANGUAGES.flatMap((language) => language.endings.map((ending) => [ending, language])));

export function languageOf(file: string): HostLanguage | undefined {
  return BY_ENDING.get(path.extname(file).toLowerCase());
}

/** Whether code in one language can use the constants of a file, as TypeScript can use those of JavaScript. */
export function canImport(language: HostLanguage, file: string): boolean {
  return languageOf(file)?.imports === language.imports;
}
