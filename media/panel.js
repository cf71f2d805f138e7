// The panel's side of client/panel/: it builds the markup that it is sent, and reports what the user does.
const host = acquireVsCodeApi();
const main = document.querySelector('main');
let version;

function build(markup) {
  if (typeof markup === 'string') return document.createTextNode(markup);
  const node = document.createElement(markup.tag);
  for (const [name, value] of Object.entries(markup.attributes)) {
    if (value === true) node.setAttribute(name, '');
    else if (typeof value === 'string') node.setAttribute(name, value);
  }
  for (const child of markup.children) node.append(build(child));
  return node;
}

function act({ dataset }) {
  const fields = {};
  const form = main.querySelector('form');
  for (const [name, value] of form ? new FormData(form) : []) fields[name] = [...(fields[name] ?? []), value];
  host.postMessage({ version, name: dataset.action, argument: dataset.argument, fields });
}

function focusFirstField() {
  const field = main.querySelector('[data-focus]');
  field?.removeAttribute('data-focus');
  field?.focus();
  if (field?.name !== 'setup') field?.select();
}

window.addEventListener('message', ({ data }) => {
  main.inert = data.answered === true;
  if (data.answered) return;
  const action = document.activeElement?.dataset.action;
  version = data.version;
  main.replaceChildren(build(data.body));
  if (!document.hasFocus()) return;
  // After Run Again, the same button keeps the focus.
  main.querySelector(`.actions [data-action="${action}"]`)?.focus();
  focusFirstField();
});

// The focus may reach a new webview after its content does.
window.addEventListener('focus', focusFirstField);

main.addEventListener('click', ({ target }) => {
  const button = target.closest('[data-action]');
  if (button) act(button);
});

window.addEventListener('keydown', (event) => {
  if (main.inert || !main.querySelector('form') || event.isComposing || event.altKey || event.shiftKey) return;
  const entersLine = event.target.matches('button, [name="setup"]') && !event.ctrlKey && !event.metaKey;
  if (event.key === 'Escape') act(main.querySelector('[data-action="cancel"]'));
  else if (event.key === 'Enter' && !entersLine) act(main.querySelector('[data-action="submit"]'));
  else return;
  event.preventDefault();
});

host.postMessage({ ready: true });
