// The end of `npm start`: shows the CLI on an example, and opens VS Code if it is there.
import { spawnSync } from 'node:child_process';
import path from 'node:path';

const root = path.join(import.meta.dirname, '..');

function show(title, commandLine, expectedStatus) {
  console.log(`\n${title}\n$ redis-lua ${commandLine}`);
  const { status } = spawnSync(process.execPath, ['dist/cli.js', ...commandLine.split(' ')], {
    cwd: root,
    stdio: 'inherit',
  });
  if (status !== expectedStatus) throw new Error(`redis-lua exited with ${status}, not ${expectedStatus}`);
}

show('The linter finds the bug in this script:', 'lint examples/add-if-exists-buggy.lua', 1);
show(
  'The fixed script runs on the embedded engine:',
  'run examples/add-if-exists.lua post:11:tags , code --setup examples/add-if-exists.setup --trace',
  0,
);

// Through a shell, as `code` is a .cmd file on Windows.
const code = (args) => spawnSync(`code ${args}`, { cwd: root, shell: true, stdio: 'ignore' }).status === 0;
if (code('--version') && code(`--new-window --extensionDevelopmentPath="${root}" examples`)) {
  console.log('\nOpened examples/ in VS Code, with the extension loaded for that window only.');
} else {
  console.log('\nTo use it in VS Code, run "Extensions: Install from VSIX..." and pick the file above.');
}
console.log('To use the CLI, run `node dist/cli.js --help`, or `npm install --global .` for `redis-lua`.');
