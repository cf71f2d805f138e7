// The webview's side of client/panel/: it builds the markup that it is sent, and reports what the user does.
const host = acquireVsCodeApi();
const main = document.querySelector('main');
/** The number of the page or form that is shown. */
let screen;

/** A node is used again for markup that has the same key. */
const keyOf = (markup) =>
  typeof markup === 'string' ? `"${markup}` : [markup.tag, markup.attributes.class, markup.attributes.id].join();
const keys = new WeakMap();

function create(markup) {
  const node = typeof markup === 'string' ? document.createTextNode(markup) : document.createElement(markup.tag);
  keys.set(node, keyOf(markup));
  return node;
}

/** Makes a node's children match the markup. Those that stay keep the focus, the cursor, and a click that has begun. */
function updateChildren(parent, children) {
  const spare = [...parent.childNodes];
  const nodes = children.map((markup) => {
    const at = spare.findIndex((node) => keys.get(node) === keyOf(markup));
    const node = at < 0 ? create(markup) : spare.splice(at, 1)[0];
    if (typeof markup === 'string') return node;
    for (const [name, value] of Object.entries(markup.attributes)) {
      if (value === true || typeof value === 'string') node.setAttribute(name, value === true ? '' : value);
      else if (name !== 'open') node.removeAttribute(name);
    }
    updateChildren(node, markup.children);
    return node;
  });
  for (const node of spare) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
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

/** Gives each field its new value, unless the user changed it after the action that this rendering answers. */
function updateValues(typed, sent) {
  for (const name of new Set([...main.querySelectorAll('[name]')].map((field) => field.name))) {
    for (const [at, field] of [...document.getElementsByName(name)].entries()) {
      if (field.matches('[type="radio"], [type="checkbox"]')) {
        field.checked = typed[name]?.[0] === sent[name]?.[0] ? field.defaultChecked : typed[name]?.[0] === field.value;
      } else {
        const value = typed[name]?.[at] === sent[name]?.[at] ? field.defaultValue : (typed[name]?.[at] ?? '');
        if (field.value !== value) field.value = value;
      }
    }
  }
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
  const typed = readFields();
  const action = document.hasFocus() && document.activeElement.dataset.action;
  const isNew = next !== screen;
  screen = next;
  main.inert = false;
  if (isNew) main.replaceChildren();
  updateChildren(main, [body]);
  if (isNew) {
    window.scrollTo(0, 0);
    // After Run Again, the same button keeps the focus.
    main.querySelector(`.actions [data-action="${action}"]`)?.focus();
  } else if (sent) {
    updateValues(typed, sent);
  }
  focusMarkedField();
}

window.addEventListener('message', ({ data }) => {
  if (data.kind === 'render') render(data);
  else if (data.kind === 'answered') main.inert = true;
  else if (data.kind === 'submit') send('submit');
  else if (data.kind === 'focus' && main.querySelector('[data-focus]')) window.focus();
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
