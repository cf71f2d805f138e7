import { constantOf, isUsually, STRING, type Value } from '../../analysis/value';
import { toText } from '../../core/bytes';
import { faultsIn, isSimple, type Rule, type RuleContext, wrap } from './rule';
import { commandOf, replyShape } from './values';

export const flatReply: Rule = {
  id: 'flat-reply',
  severity: 'warning',
  summary: 'An array reply, such as that of HGETALL or WITHSCORES, indexed as a map.',
  check(context) {
    const { uses, report } = context;
    const misread = faultsIn(uses.index, ({ base, key }) => {
      const shape = replyShape(base.value);
      const name = constantOf(key.value);
      const isErrorCheck = name === 'err' || name === 'ok';
      if (
        !shape ||
        !isUsually(key.value, STRING) ||
        isErrorCheck ||
        base.value.tables?.some(({ hasOwnNames }) => hasOwnNames)
      )
        return false;
      return shape.kind !== 'wrapper' || (shape.field === 'map' && name !== 'map');
    });
    for (const { use, always } of misread) {
      const isMap = replyShape(use.base.value)?.kind === 'wrapper';
      const name = constantOf(use.key.value);
      const lookup = name === undefined ? 'a string index' : `\`${toText(`${name}`.slice(0, 40))}\``;
      const fixes = [isMap && isSimple(use.base.node) && wrap(use.base.node, '', '.map', 'Read its .map', always)];
      report(use.node, `${explain(use.base.value)} So ${lookup} finds nothing.`, { fixes });
    }
    checkPairs(context);
  },
};

function isFlat(value: Value): boolean {
  const shape = replyShape(value);
  return shape?.kind === 'list' && shape.items.length === 2;
}

function explain(value: Value): string {
  const command = commandOf(value);
  if (replyShape(value)?.kind === 'wrapper') return `In RESP3, ${command} keeps its fields under \`.map\`.`;
  if (!isFlat(value)) return `${command} gives an array, indexed by position.`;
  return `${command} gives a flat array, \`{ name, value, ... }\`, to be read two at a time.`;
}

/** `for field, value in pairs(reply)`, which the names show to be meant as a map. */
function checkPairs({ uses, report, bindings }: RuleContext): void {
  const flat = new Map(
    uses.pairs.filter(({ table }) => isFlat(table.value)).map(({ node, table }) => [node, table.value]),
  );
  for (const { statement, declaration, name } of flat.size > 0 ? bindings.variables : []) {
    if (statement.type !== 'ForGenericStatement' || statement.variables[0] !== declaration) continue;
    const value = flat.get(statement.iterators[0]);
    if (!value || !/^(field|member|name|key)/i.test(name)) continue;
    report(statement.iterators[0], `${explain(value)} So \`${name}\` here is 1, 2, 3 and so on.`);
  }
}
