import * as vscode from 'vscode';
import { toText } from '../../core/bytes';
import { isError } from '../../core/reply';
import { isUserError, UserError } from '../../core/user-error';
import { describeServer, type ServerAddress } from '../../runner/live/server-address';
import { literal, sentence } from '../display';
import { confirm, inform } from '../messages';
import type { Fields } from '../panel/markup';
import { withProgress } from '../running/progress';
import type { Workbench } from '../workbench';
import { type Destination, destinationId, destinationName, explainDestination, ICONS } from './destination';
import { type Profile, readProfile } from './saved-server';
import { baseFolder, type Passwords, requireTrust } from './server-store';
import { fieldsOf, readServerForm, type ServerFormState, serverFormView } from './server-form';
import { connect } from './targets';

export async function selectTarget(workbench: Workbench, given?: Destination): Promise<void> {
  const { targets } = workbench;
  if (given) return targets.select(given);
  const current = destinationId(targets.current);
  const choices = targets.all().map((destination) => ({
    label: `$(${ICONS[destination.kind]}) ${literal(destinationName(destination))}`,
    description: destinationId(destination) === current ? 'current' : undefined,
    detail: literal(explainDestination(destination)),
    destination,
  }));
  const detail = vscode.workspace.isTrusted ? undefined : 'Live servers are off in Restricted Mode';
  const add = { label: '$(add) Add Server…', detail, destination: undefined };
  const chosen = await vscode.window.showQuickPick([...choices, add], { placeHolder: 'Where should scripts run?' });
  if (chosen) await (chosen.destination ? targets.select(chosen.destination) : addServer(workbench));
}

/** The server of a row in the view, or else the one that the user picks. */
async function chooseProfile({ profiles }: Workbench, given?: Destination): Promise<Profile | undefined> {
  requireTrust();
  if (given && given.kind !== 'embedded') return given.profile;
  const choices = profiles.read().profiles.map((profile) => ({
    label: literal(profile.name),
    description: describeServer(profile.address),
    profile,
  }));
  if (choices.length === 0) throw new UserError('No server is saved yet. Add one with Redis Lua: Add Server.');
  return (await vscode.window.showQuickPick(choices, { placeHolder: 'Which server?' }))?.profile;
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
  const profile = await chooseProfile(workbench, given);
  if (!profile) return;
  const address = await workbench.profiles.addressWithPasswords(profile);
  inform(await withProgress(`Connecting to ${profile.name}`, probe(address)));
}

async function readDraft(
  { profiles }: Workbench,
  fields: Fields,
  previous?: Profile,
): Promise<{ profile: Profile; passwords: Passwords }> {
  const { stored, passwords } = readServerForm(fields);
  const profile = readProfile({ ...previous?.stored, ...stored }, previous?.scope ?? 'user', baseFolder());
  if (profile.name !== previous?.name && profiles.read().profiles.some(({ name }) => name === profile.name)) {
    throw new UserError('Another server has this name.');
  }
  if (profile.scope === 'workspace' && profile.writes === 'allow') {
    throw new UserError("A server in a workspace's settings always asks. Add it as your own to skip the question.");
  }
  const kept = fields.forget ? {} : await profiles.passwords(profile.address);
  const { password = kept.password, sentinelPassword = kept.sentinelPassword } = passwords;
  if (previous && !password && !fields.forget && (await profiles.passwords(previous.address)).password) {
    throw new UserError(
      'The stored password is for another address, user or authority. Enter it again, or choose to forget it.',
    );
  }
  return { profile, passwords: { password, sentinelPassword } };
}

async function showServerForm(workbench: Workbench, previous?: Profile): Promise<Profile | undefined> {
  const { panel, profiles } = workbench;
  const state: ServerFormState = {
    heading: previous ? `Edit ${previous.name}` : 'Add Server',
    fields: fieldsOf(previous?.stored ?? { name: '', url: '' }),
    hasPassword: previous !== undefined && Object.keys(await profiles.passwords(previous.address)).length > 0,
  };
  const saved = await panel.ask<Profile>({
    title: state.heading,
    render: () => serverFormView(state),
    async onAction({ name, fields }) {
      state.fields = fields;
      try {
        const { profile, passwords } = await readDraft(workbench, fields, previous);
        if (name === 'submit') return await profiles.save(profile, passwords, previous).then(() => profile);
        const text = await withProgress(`Connecting to ${profile.name}`, probe({ ...profile.address, ...passwords }));
        state.outcome = { text, failed: false };
      } catch (error) {
        if (!isUserError(error)) throw error;
        state.outcome = { text: sentence(error.message), failed: true };
      }
    },
  });
  panel.dropForm();
  return saved;
}

/** The new server is not selected: moving runs to a live server is a step of its own. */
export async function addServer(workbench: Workbench): Promise<void> {
  requireTrust();
  const profile = await showServerForm(workbench);
  if (!profile) return;
  const answer = await vscode.window.showInformationMessage(literal(`Saved ${profile.name}.`), 'Select as Target');
  if (answer) await workbench.targets.select({ kind: 'live', profile });
}

export async function editServer(workbench: Workbench, given?: Destination): Promise<void> {
  const profile = await chooseProfile(workbench, given);
  if (profile) await showServerForm(workbench, profile);
}

export async function removeServer(workbench: Workbench, given?: Destination): Promise<void> {
  const profile = await chooseProfile(workbench, given);
  const detail = 'Its address and stored password are forgotten. Nothing changes on the server.';
  if (profile && (await confirm(`Remove ${profile.name}?`, detail, 'Remove'))) await workbench.profiles.remove(profile);
}
