// What the shared logic must know about a host language. Each language is one table of these facts.
import type { SyntaxNode } from '../syntax/tree';
import type { Piece } from './pieces';

/** The types of node that most grammars have, by what they mean to us. A language adds its own. */
const COMMON_TYPES = {
  string: 'string string_literal raw_string_literal',
  /** Code inside a string. */
  interpolation: 'interpolation',
  /** Strings that are joined by standing side by side. */
  adjacent: 'concatenated_string',
  number: 'number integer integer_literal number_literal',
  name: 'identifier field_identifier',
  /** `owner.name`, or `owner["name"]`. */
  member: 'field_expression',
  call: 'call call_expression',
  arguments: 'arguments argument_list',
  /** An argument or an item, with or without a key. */
  item: 'argument pair',
  list: 'array',
  /** `a, b` on one side of an assignment. */
  sequence: 'expression_list',
  /** It has the value of its last operand, as brackets and casts do. */
  group: 'parenthesized_expression',
  binary: 'binary_expression',
  conditional: 'ternary_expression conditional_expression',
  /** A declaration or an assignment. */
  binding: 'variable_declarator assignment assignment_expression',
  /** It wraps the name that is declared. */
  declarator: '',
  function: 'function_declaration function_definition method_declaration lambda_expression',
  class: 'class_declaration class_definition interface_declaration enum_declaration',
  /** Statements that run in order. */
  block: 'block',
  return: 'return_statement return_expression',
  skipped: 'comment line_comment block_comment type_arguments',
};

export type Role = keyof typeof COMMON_TYPES;

export type Roles = Pick<Map<string, Role>, 'get'>;

/** The table is built on first use, as most commands read no host file. */
export function rolesWith(own: Partial<Record<Role, string>>): Roles {
  let roles: Map<string, Role> | undefined;
  const build = (): Map<string, Role> =>
    new Map(
      [...Object.entries(COMMON_TYPES), ...Object.entries(own)].flatMap(([role, types]) =>
        types.split(/\s+/).map((type) => [type, role as Role] as const),
      ),
    );
  return {
    get(type) {
      roles ??= build();
      return roles.get(type);
    },
  };
}

/** A name that a file takes from another. */
export interface Import {
  /** What this file calls it, or `*` for all the names of the module. */
  local: string;
  /** With `/` between its parts. It starts with a dot where it is relative to the file. */
  module: string;
  /** What the module calls it. There is none where `local` is the module itself. */
  name?: string;
}

export interface HostLanguage {
  /** As in `tree-sitter-NAME.wasm`. */
  grammar: string;
  endings: string[];
  /** The ids that editors give the language. */
  editorIds: string[];
  roles: Roles;
  /** For a node whose type does not tell its role. */
  roleOf?(node: SyntaxNode): Role | undefined;
  /** Rewrites what the grammar does not look into, such as macros, as plain code of the same length. */
  patch?(text: string): string;
  /** What a node with the role `string` holds. */
  decode(node: SyntaxNode): Piece[];
  /** For a string whose text is a node apart from its place in the code, as with Ruby's heredocs. */
  stringOfBody?(node: SyntaxNode): SyntaxNode | undefined;
  /** The value of a constant that the language numbers by its place. */
  countedConstant?(declaration: SyntaxNode): number | undefined;
  /** The operator that joins strings. */
  concat: string;
  /** The operators and methods that add text to a variable. */
  appends: string[];
  /** The functions that write text into their first argument. */
  prints?: RegExp;
  /** What a constructor is called, unless it has the name of its class. */
  constructorName?: string;
  /** How a function that is called `format` marks its places. */
  format: 'percent' | 'braces';
  /** The methods that replace only the first match. The others replace all. */
  replacesFirst?: string[];
  /** What `join` puts between the items when it is given nothing. */
  joinsWith?: string;
  /** A function gives the value of its last expression. */
  returnsLast?: boolean;
  imports(text: string): Import[];
  /** Where a file sees classes, or other names, that it does not import. */
  sees?: 'folder' | 'project';
}

/** Reads imports such as `a.b.C`, `a::b::{C, D as E}` and `a.b.*`. The pattern's group is all after the keyword. */
export function pathImports(text: string, pattern: RegExp): Import[] {
  return [...text.matchAll(pattern)].flatMap(([, clause]) => {
    const [prefix, list] = clause.includes('{') ? clause.split(/[{}]/) : ['', clause];
    return list.split(',').map((item) => {
      const [path, alias] = item.trim().split(/\s+(?:as|=>)\s+/);
      const parts = `${prefix}${path}`.split(/[.:\\\s]+/).filter(Boolean);
      const name = parts.pop() ?? '';
      const module = parts.join('/');
      return name === '*' || name === '_' ? { local: '*', module } : { local: alias ?? name, module, name };
    });
  });
}
