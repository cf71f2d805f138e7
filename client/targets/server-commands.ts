import * as vscode from 'vscode';
import { toText } from '../../core/bytes';
import { isError } from '../../core/reply';
import { isUserError, UserError } from '../../core/user-error';
import { describeServer, type ServerAddress } from '../../runner/live/server-address';
import { connect } from '../../runner/target';
import { capitalize, plainText } from '../display';
import { confirm, inform, withProgress } from '../messages';
import type { Fields } from '../panel/markup';
import { completeStep } from '../walkthrough';
import type { Workbench } from '../workbench';
import { type Destination, destinationId, destinationName, explainDestination, ICONS } from './destination';
import { readSavedServer, type SavedServer, secretKey } from './saved-server';
import {
  formFieldsOf,
  moveCredentials,
  readServerForm,
  renderServerForm,
  type ServerFormState,
  URL_CHANGED,
} from './server-form';
import { baseFolder, hasPassword, type Passwords, requireTrust } from './server-store';

export async function selectTarget(workbench: Workbench, given?: Destination): Promise<void> {
  const { targets } = workbench;
  if (given) return targets.select(given);
  const current = destinationId(targets.current);
  const choices = targets.all().map((destination) => ({
    label: `$(${ICONS[destination.kind]}) ${plainText(destinationName(destination))}`,
    description: destinationId(destination) === current ? 'current' : undefined,
    detail: plainText(explainDestination(destination)),
    destination,
  }));
  const detail = vscode.workspace.isTrusted ? undefined : 'Live servers are off in Restricted Mode';
  const add = { label: '$(add) Add Server…', detail, destination: undefined };
  const chosen = await vscode.window.showQuickPick([...choices, add], { placeHolder: 'Where should scripts run?' });
  if (chosen) await (chosen.destination ? targets.select(chosen.destination) : addServer(workbench));
}

/** The server of a row in the view, or else the one that the user picks. */
async function chooseServer({ servers }: Workbench, given?: Destination): Promise<SavedServer | undefined> {
  requireTrust();
  if (given && given.kind !== 'embedded') return given.server;
  const choices = servers.read().servers.map((server) => ({
    label: plainText(server.name),
    description: describeServer(server.address),
    server,
  }));
  if (choices.length === 0) throw new UserError('No server is saved yet. Add one with Redis Lua: Add Server.');
  return (await vscode.window.showQuickPick(choices, { placeHolder: 'Which server?' }))?.server;
}

/** Connects afresh, and says what answers. */
async function probe(address: ServerAddress): Promise<string> {
  const target = await connect('live', address);
  try {
    // A user who may run scripts need not be allowed INFO.
    const reply = await target.send(['INFO', 'server']);
    if (isError(reply) && !/^(NOPERM|ERR unknown)/.test(reply.text)) throw new UserError(toText(reply.text));
    const field = (name: string): string | undefined =>
      new RegExp(`^${name}_version:(\\S+)`, 'm').exec(`${reply}`)?.[1];
    const product = field('valkey') ? `Valkey ${field('valkey')}` : field('redis') && `Redis ${field('redis')}`;
    return `Connected to ${product ? `${product} at ` : ''}${describeServer(address)}.`;
  } finally {
    await target.close();
  }
}

export async function testServer(workbench: Workbench, given?: Destination): Promise<void> {
  const server = await chooseServer(workbench, given);
  if (!server) return;
  const address = await workbench.servers.addressWithPasswords(server);
  inform(await withProgress(`Connecting to ${server.name}`, probe(address)));
}

async function readDraft(
  { servers }: Workbench,
  fields: Fields,
  previous?: SavedServer,
): Promise<{ server: SavedServer; passwords: Passwords }> {
  const { stored, passwords } = readServerForm(fields);
  const server = readSavedServer({ ...previous?.stored, ...stored }, previous?.scope ?? 'user', baseFolder());
  if (server.name !== previous?.name && servers.read().servers.some(({ name }) => name === server.name)) {
    throw new UserError('Another server has this name.');
  }
  if (server.scope === 'workspace' && server.writes === 'allow') {
    throw new UserError("A server in a workspace's settings always asks. Add it as your own to skip the question.");
  }
  const old = previous && !fields.forget ? await servers.passwords(previous) : {};
  const hasMoved = previous && secretKey(previous.address) !== secretKey(server.address);
  if (hasMoved && old.password && !passwords.password) {
    throw new UserError(
      'The stored password is for another address, user or TLS check. Enter it again, or choose to forget it.',
    );
  }
  const kept = hasMoved ? {} : old;
  const { password = kept.password, sentinelPassword = kept.sentinelPassword } = passwords;
  return { server, passwords: { password, sentinelPassword } };
}

async function showServerForm(workbench: Workbench, previous?: SavedServer): Promise<SavedServer | undefined> {
  const { panel, servers, targets } = workbench;
  const state: ServerFormState = {
    heading: previous ? `Edit ${previous.name}` : 'Add Server',
    fields: formFieldsOf(previous?.stored ?? { name: '', url: '' }),
    hasPassword: previous !== undefined && hasPassword(await servers.passwords(previous)),
    isUntouched: true,
  };
  let lastAttempt: Fields | undefined;
  const saved = await panel.ask<SavedServer>({
    title: state.heading,
    render: () => renderServerForm(state),
    async onAction({ name, fields }) {
      state.fields = moveCredentials(fields);
      state.isUntouched = false;
      if (name === URL_CHANGED) return undefined;
      lastAttempt = fields;
      let status: ServerFormState['status'];
      try {
        const { server, passwords } = await readDraft(workbench, state.fields, previous);
        if (name === 'submit') {
          await targets.keepSelection(previous, server, () => servers.save(server, passwords, previous));
          return server;
        }
        const text = await withProgress(`Connecting to ${server.name}`, probe({ ...server.address, ...passwords }));
        status = { text, failed: false };
      } catch (error) {
        if (!isUserError(error)) throw error;
        status = { text: capitalize(error.message), failed: true };
      }
      // A slow test must not cover the result of a later one.
      if (lastAttempt === fields) state.status = status;
    },
  });
  panel.dropForm();
  return saved;
}

/** The new server is not selected: moving runs to a live server is a step of its own. */
export async function addServer(workbench: Workbench): Promise<void> {
  requireTrust();
  const server = await showServerForm(workbench);
  if (!server) return;
  completeStep('server');
  const answer = await vscode.window.showInformationMessage(plainText(`Saved ${server.name}.`), 'Select as Target');
  if (answer) await workbench.targets.select({ kind: 'live', server });
}

export async function editServer(workbench: Workbench, given?: Destination): Promise<void> {
  const server = await chooseServer(workbench, given);
  if (server) await showServerForm(workbench, server);
}

export async function removeServer(workbench: Workbench, given?: Destination): Promise<void> {
  const server = await chooseServer(workbench, given);
  const detail = 'Its address and stored password are forgotten. Nothing changes on the server.';
  if (server && (await confirm(`Remove ${server.name}?`, detail, 'Remove'))) await workbench.servers.remove(server);
}
