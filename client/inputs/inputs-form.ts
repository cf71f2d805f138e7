import type { CallSignature } from '../../core/script/signature';
import { type Action, button, type Content, element, type View } from '../panel/view';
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
  keys: { variable: 'KEYS', heading: 'Keys', add: 'Add a key' },
  args: { variable: 'ARGV', heading: 'Arguments', add: 'Add an argument' },
};

/** Adds an empty field for each input that the script names and `inputs` lacks. */
export function fillOut(inputs: Inputs, signature: CallSignature): Inputs {
  const pad = (table: Table): string[] =>
    Array.from(
      { length: Math.max(inputs[table].length, signature[table].names.length) },
      (_, at) => inputs[table][at] ?? '',
    );
  return { ...inputs, keys: pad('keys'), args: pad('args') };
}

/** The state after a button: what was typed, with a field more or less. */
export function applyAction(state: FormState, { name, argument = '', fields }: Action): FormState {
  const { keys = [], args = [], setup = [''], quoted } = fields;
  const inputs: Inputs = { keys, args, setup: setup[0], quoted: quoted !== undefined };
  const [table, position] = argument.split('-') as [Table, string?];
  if (name === 'add') inputs[table] = [...inputs[table], ''];
  if (name === 'remove') inputs[table] = inputs[table].toSpliced(Number(position), 1);
  const focus = inputs[table]?.length ? `${table}-${inputs[table].length - 1}` : undefined;
  return { ...state, inputs, focus, problem: undefined };
}

export function formView({ title, verb, signature, inputs, focus, problem }: FormState): View {
  const ids = (['keys', 'args'] as const).flatMap((table) => inputs[table].map((_, at) => `${table}-${at}`));
  const focused = focus ?? ids[0] ?? 'setup';
  const textArea = (id: string, name: string, text: string, rows: number, label?: string): View =>
    element('textarea', text, {
      id,
      name,
      rows: `${rows}`,
      spellcheck: 'false',
      'aria-label': label,
      'data-focus': id === focused,
    });
  const section = (table: Table): Content => {
    const { variable, heading, add } = TABLES[table];
    const fields = inputs[table].map((value, at) => {
      const id = `${table}-${at}`;
      const position = `${variable}[${at + 1}]`;
      const name = signature[table].names[at];
      return element('div.field', [
        element('label', [element('span.value.muted', position), name && ` ${name}`], { for: id }),
        textArea(id, table, value, 1),
      ]);
    });
    // Only the last one can go, so that Tab leads from one value straight to the next.
    const last = `${variable}[${fields.length}]`;
    const remove = button(`Remove ${last}`, 'remove', { look: 'link', argument: `${table}-${fields.length - 1}` });
    const links = element('div.links', [
      button(add, 'add', { look: 'link', argument: table }),
      fields.length > 0 && remove,
    ]);
    return [element('h2', heading), fields, links];
  };
  return element('form', [
    element('h1', `Inputs of ${title}`),
    problem && element('p.problem', problem, { role: 'alert' }),
    section('keys'),
    section('args'),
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
