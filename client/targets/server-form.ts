import { isUserError } from '../../core/user-error';
import { describeServer, parseServerUrl, type ServerAddress } from '../../runner/live/server-address';
import { type Attributes, button, element, type Fields, type Markup } from '../panel/markup';
import type { ServerSetting, WritePolicy } from './saved-server';
import type { Passwords } from './server-store';

export interface ServerFormState {
  heading: string;
  fields: Fields;
  hasPassword: boolean;
  /** True until the first action. */
  isUntouched: boolean;
  status?: { text: string; failed: boolean };
}

const POLICY_LABELS: Record<WritePolicy, string> = {
  ask: 'Ask first, and offer a dry run',
  never: 'Read-only: never write',
  allow: 'Run with no question',
};

export function formFieldsOf(setting: ServerSetting): Fields {
  const { name, url, username, writes = 'ask', caFile, certFile, keyFile, sni } = setting;
  const insecure = setting.insecure ? 'yes' : '';
  const entries = Object.entries({ name, url, username, writes, caFile, certFile, keyFile, sni, insecure });
  return Object.fromEntries(entries.map(([field, value]) => [field, [value ?? '']]));
}

/** The action that the URL field sends once it is pasted into, or left. */
export const URL_CHANGED = 'urlChanged';

function parseTypedUrl(fields: Fields): ServerAddress {
  const typed = fields.url?.[0].trim() ?? '';
  return parseServerUrl(typed.includes('://') ? typed : `redis://${typed}`);
}

function urlOf(address: ServerAddress): string {
  const { endpoints, sentinelMaster } = address;
  return describeServer({
    ...address,
    endpoints: endpoints.map((at) => ('path' in at ? { path: at.path.replace(/[%?]/g, encodeURIComponent) } : at)),
    sentinelMaster: sentinelMaster && encodeURIComponent(sentinelMaster),
  });
}

/** Moves a user and a password from the URL to their own fields, where the password cannot be read. */
export function moveCredentials(fields: Fields): Fields {
  try {
    const address = parseTypedUrl(fields);
    const { username, password } = address;
    if (!username && !password) return fields;
    return {
      ...fields,
      url: [urlOf(address)],
      ...(username && { username: [username] }),
      ...(password && { password: [password] }),
    };
  } catch (error) {
    // Save and Test Connection say what is wrong with the URL.
    if (isUserError(error)) return fields;
    throw error;
  }
}

/** What the form says. */
export function readServerForm(typed: Fields): { stored: ServerSetting; passwords: Passwords } {
  const fields = moveCredentials(typed);
  const text = (name: string): string | undefined => fields[name]?.[0].trim() || undefined;
  const url = urlOf(parseTypedUrl(fields));
  const stored: ServerSetting = {
    name: text('name') ?? url.replace(/^.*?\/\//, ''),
    url,
    username: text('username'),
    writes: text('writes') as WritePolicy,
    caFile: text('caFile'),
    certFile: text('certFile'),
    keyFile: text('keyFile'),
    sni: text('sni'),
    insecure: text('insecure') === 'yes' || undefined,
  };
  const sentinelPassword = fields.sentinelPassword?.[0] || undefined;
  return { stored, passwords: { password: fields.password?.[0] || undefined, sentinelPassword } };
}

export function renderServerForm({ heading, fields, hasPassword, isUntouched, status }: ServerFormState): Markup {
  const field = (name: string, label: string, attributes: Attributes = {}): Markup =>
    element('div.field', [
      element('label', label, { for: name }),
      element('input', [], { id: name, name, value: fields[name]?.[0], spellcheck: 'false', ...attributes }),
    ]);
  const choice = (type: string, name: string, value: string, label: string): Markup =>
    element('label.choice', [element('input', [], { type, name, value, checked: fields[name]?.[0] === value }), label]);
  const secret = { type: 'password', autocomplete: 'off' };
  const placeholder = hasPassword ? 'Leave empty to keep the stored password' : 'None';
  const rare = ['caFile', 'certFile', 'keyFile', 'sni', 'insecure', 'sentinelPassword'];
  return element('form', [
    element('h1', heading),
    element('h2', 'Connection'),
    field('url', 'URL', {
      placeholder: 'redis://host:6379/0',
      'data-focus': isUntouched,
      'data-on-change': URL_CHANGED,
    }),
    element('p.muted', 'Also rediss:// for TLS, unix:// and redis+sentinel://. For a cluster, name any node.'),
    field('name', 'Name', { placeholder: 'The host and port' }),
    field('username', 'User', { placeholder: 'default' }),
    field('password', 'Password', { ...secret, placeholder }),
    hasPassword && choice('checkbox', 'forget', 'yes', 'Forget the stored password'),
    element('p.muted', "It is kept in VS Code's secret storage, for this host and port alone."),
    element(
      'details',
      [
        element('summary', 'TLS files and Sentinel'),
        field('caFile', 'CA certificate file'),
        field('certFile', 'Client certificate file'),
        field('keyFile', 'Client key file'),
        field('sni', 'Server name (SNI)', { placeholder: "The name on its certificate, if the URL is a tunnel's" }),
        choice('checkbox', 'insecure', 'yes', "Do not verify the server's certificate (insecure)"),
        field('sentinelPassword', 'Sentinel password', { ...secret, placeholder: 'The same as the password' }),
      ],
      { open: rare.some((name) => fields[name]?.[0]) },
    ),
    element('h2', 'When a script may write'),
    Object.entries(POLICY_LABELS).map(([value, label]) => choice('radio', 'writes', value, label)),
    status && element(status.failed ? 'p.problem' : 'p.success', status.text, { role: 'alert' }),
    element('div.actions', [
      button('Save', 'submit', { look: 'primary' }),
      button('Test Connection', 'test'),
      button('Cancel', 'cancel'),
    ]),
  ]);
}
