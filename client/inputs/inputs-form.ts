import type { CallSignature } from '../../core/script/signature';
import { type Action, button, type Content, element, type Markup } from '../panel/markup';
import type { Inputs } from './inputs';

type Table = 'keys' | 'args';

export interface FormState {
  title: string;
  /** On the button that submits, such as `Run`. */
  verb: string;
  signature: CallSignature;
  inputs: Inputs;
  /** The id of the field to focus. */
  focus?: string;
  problem?: string;
}

const TABLES = {
  keys: { variable: 'KEYS', add: 'Add a key' },
  args: { variable: 'ARGV', add: 'Add an argument' },
};

/** Adds an empty field for each input that the script names and `inputs` lacks. */
export function addEmptyFields(inputs: Inputs, signature: CallSignature): Inputs {
  const pad = (table: Table): string[] =>
    Array.from(
      { length: Math.max(inputs[table].length, signature[table].names.length) },
      (_, at) => inputs[table][at] ?? '',
    );
  return { ...inputs, keys: pad('keys'), args: pad('args') };
}

/** The state after a button: what was typed, with a field more or less. */
export function applyAction(state: FormState, { name, argument, fields }: Action): FormState {
  const { keys = [], args = [], setup = [''], quoted } = fields;
  const inputs: Inputs = { keys, args, setup: setup[0], quoted: quoted !== undefined };
  const table = argument as Table;
  if (name === 'add') inputs[table] = [...inputs[table], ''];
  if (name === 'remove') inputs[table] = inputs[table].slice(0, -1);
  const focus = inputs[table]?.length ? `${table}-${inputs[table].length - 1}` : undefined;
  return { ...state, inputs, focus, problem: undefined };
}

export function renderInputsForm({ title, verb, signature, inputs, focus, problem }: FormState): Markup {
  const ids = (['keys', 'args'] as const).flatMap((table) => inputs[table].map((_, at) => `${table}-${at}`));
  const focused = focus ?? ids[0] ?? 'setup';
  const textArea = (id: string, name: string, text: string, rows: number, label?: string): Markup =>
    element('textarea', text, {
      id,
      name,
      rows: `${rows}`,
      spellcheck: 'false',
      'aria-label': label,
      'data-focus': id === focused,
    });
  const fields = (table: Table): Markup[] =>
    inputs[table].map((value, at) => {
      const id = `${table}-${at}`;
      const name = signature[table].names[at];
      const position = element('span.value.muted', `${TABLES[table].variable}[${at + 1}]`);
      return element('div.field', [
        element('label', [position, name && ` ${name}`], { for: id }),
        textArea(id, table, value, 1),
      ]);
    });
  const links = (table: Table): Content => {
    const { variable, add } = TABLES[table];
    const { length } = inputs[table];
    const options = { look: 'link', argument: table } as const;
    return [button(add, 'add', options), length > 0 && button(`Remove ${variable}[${length}]`, 'remove', options)];
  };
  return element('form', [
    element('h1', `Inputs of ${title}`),
    problem && element('p.problem', problem, { role: 'alert' }),
    fields('keys'),
    fields('args'),
    // After all the fields, so that Tab leads from one value straight to the next.
    element('div.links', [links('keys'), links('args')]),
    element('h2', 'Setup'),
    element('p.muted', 'Commands to run before each run, one a line. Only the embedded engine gets them.'),
    textArea('setup', 'setup', inputs.setup, 4, 'Setup commands'),
    element('label.choice', [
      element('input', [], { type: 'checkbox', name: 'quoted', checked: inputs.quoted }),
      'Read keys and arguments in quotes as redis-cli does, such as "\\x00"',
    ]),
    element('div.actions', [
      button(verb, 'submit', { look: 'primary' }),
      button('Cancel', 'cancel'),
      element('span.muted', 'Enter submits. Shift+Enter starts a new line.'),
    ]),
  ]);
}
