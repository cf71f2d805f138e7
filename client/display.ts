/** VS Code turns `[a](b)` in a notification into a link, and `$(a)` in a label into an icon. This keeps both as text. */
export function plainText(text: string): string {
  return text.replace(/([\]$])\(/g, '$1\u200b(');
}

/** Our error messages start in lower case, to follow `file:line: `. This makes one fit to stand alone. */
export function capitalize(message: string): string {
  return message.replace(/^[a-z]+(?= )/, (word) => word[0].toUpperCase() + word.slice(1));
}
