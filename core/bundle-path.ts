import path from 'node:path';

/** The path of a built bundle. It holds both from core/, where tests load this file, and from dist/. */
export function bundlePath(name: string): string {
  return path.join(__dirname, '..', 'dist', `${name}.js`);
}
