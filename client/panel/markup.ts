/**
 * What the panel shows, as plain data. The webview builds it with `createElement` and text nodes, and never parses
 * HTML, so a value can only ever be text.
 */
export type Markup = string | MarkupElement;

export interface MarkupElement {
  tag: string;
  attributes: Attributes;
  children: Markup[];
}

export type Attributes = Record<string, string | boolean | undefined>;
export type Content = Markup | false | undefined | Content[];

/** The values of a form's fields, by name. Fields that share a name are in order; a clear check box has none. */
export type Fields = Record<string, string[] | undefined>;

/** What the webview sends when a button or link is used. */
export interface Action {
  name: string;
  argument?: string;
  fields: Fields;
}

function flatten(content: Content): Markup[] {
  if (Array.isArray(content)) return content.flatMap(flatten);
  return content ? [content] : [];
}

/** `selector` is a tag with its classes, such as `td.value`. */
export function element(selector: string, content?: Content, attributes: Attributes = {}): MarkupElement {
  const [tag, ...classes] = selector.split('.');
  return { tag, attributes: { class: classes.join(' ') || undefined, ...attributes }, children: flatten(content) };
}

export interface ButtonOptions {
  look?: 'primary' | 'secondary' | 'link';
  argument?: string;
}

export function button(label: string, action: string, options: ButtonOptions = {}): MarkupElement {
  const { look = 'secondary', argument } = options;
  const attributes = { type: 'button', 'data-action': action, 'data-argument': argument };
  return element(`button.${look}`, label, attributes);
}
