// The webview's side of client/panel/: it builds the markup that it is sent, and reports what the user does.
const host = acquireVsCodeApi();
const main = document.querySelector('main');
/** The number of the page or form that is shown. */
let screen;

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

function readFields() {
  const fields = {};
  const form = main.querySelector('form');
  for (const [name, value] of form ? new FormData(form) : []) fields[name] = [...(fields[name] ?? []), value];
  return fields;
}

function send(name, argument) {
  if (!main.inert) host.postMessage({ screen, name, argument, fields: readFields() });
}

/** Puts back each value that the user changed after the action that this rendering answers. */
function restoreEdits(typed, sent) {
  for (const name of Object.keys({ ...typed, ...sent })) {
    for (const [at, field] of [...document.getElementsByName(name)].entries()) {
      if (field.matches('[type="radio"], [type="checkbox"]')) {
        if (typed[name]?.[0] !== sent[name]?.[0]) field.checked = typed[name]?.[0] === field.value;
      } else if (typed[name]?.[at] !== undefined && typed[name][at] !== sent[name]?.[at]) {
        field.value = typed[name][at];
      }
    }
  }
}

/** Finds the same control in the next rendering. */
function selectorOf(control) {
  const attributes = ['id', 'name', 'data-action', 'data-argument', ...(control.type === 'radio' ? ['value'] : [])]
    .filter((name) => control.hasAttribute(name))
    .map((name) => `[${name}="${CSS.escape(control.getAttribute(name))}"]`);
  return control.localName + attributes.join('');
}

/** A form marks the field to start in. The mark waits until the webview has the focus. */
function focusMarkedField() {
  const field = main.querySelector('[data-focus]');
  if (!field || !document.hasFocus()) return;
  field.removeAttribute('data-focus');
  field.focus();
  if (field.name !== 'setup') field.select();
}

function render({ screen: next, body, sent }) {
  const isSameScreen = next === screen;
  const typed = readFields();
  const unfolded = main.querySelector('details')?.open;
  const active = main.contains(document.activeElement) ? document.activeElement : undefined;
  const { selectionStart, selectionEnd } = active ?? {};
  screen = next;
  main.inert = false;
  main.replaceChildren(build(body));
  if (!isSameScreen) window.scrollTo(0, 0);
  if (isSameScreen && sent) restoreEdits(typed, sent);
  if (isSameScreen && unfolded) main.querySelector('details').open = true;
  // After Run Again, the same button keeps the focus.
  if (active && document.hasFocus() && (isSameScreen || active.matches('.actions *'))) {
    const control = main.querySelector(selectorOf(active));
    control?.focus({ preventScroll: true });
    if (typeof selectionStart === 'number') control?.setSelectionRange(selectionStart, selectionEnd);
  }
  focusMarkedField();
}

window.addEventListener('message', ({ data }) => {
  if (data.kind === 'render') render(data);
  else if (data.kind === 'answered') main.inert = true;
  else if (data.kind === 'submit') send('submit');
});

window.addEventListener('focus', focusMarkedField);

main.addEventListener('click', ({ target }) => {
  const button = target.closest('[data-action]');
  if (button) send(button.dataset.action, button.dataset.argument);
});

/** A field can ask for an action once a value is pasted into it, or the user leaves it. */
function reportChange({ type, inputType, target }) {
  const action = target.dataset.onChange;
  if (action && (type === 'change' || /^insertFrom/.test(inputType))) send(action);
}
main.addEventListener('change', reportChange);
main.addEventListener('input', reportChange);

window.addEventListener('keydown', (event) => {
  if (main.inert || !main.querySelector('form') || event.isComposing || event.altKey || event.shiftKey) return;
  const usesEnter = event.target.matches('button, summary, [name="setup"]') && !event.ctrlKey && !event.metaKey;
  if (event.key === 'Escape') send('cancel');
  else if (event.key === 'Enter' && !usesEnter) send('submit');
  else return;
  event.preventDefault();
});

host.postMessage({ ready: true });
