// An extension for tests. It calls the functions that a test sends with VS Code's API, so that a test can wait for a
// step to finish. Its socket is in the throw-away profile, which only this user can read.
const { rmSync } = require('node:fs');
const { createServer } = require('node:http');
const { json } = require('node:stream/consumers');
const vscode = require('vscode');

exports.activate = () => {
  const socket = process.env.REMOTE_CONTROL_SOCKET;
  rmSync(socket, { force: true });
  createServer(async (request, response) => {
    try {
      const { source, args } = await json(request);
      const value = await new Function(`return ${source}`)()(vscode, ...args);
      response.end(JSON.stringify({ value }));
    } catch (error) {
      response.end(JSON.stringify({ error: `${error}` }));
    }
  }).listen(socket);
};
