import fc from 'fast-check';

export const anyBytes = (maxLength: number) =>
  fc.uint8Array({ maxLength }).map((bytes) => Buffer.from(bytes).toString('latin1'));

/** Text made of these pieces, which comes nearer to a grammar than random bytes do. */
export const textOf = (pieces: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' }).map((parts) => parts.join(''));

const luaStringOf = (bytes: string) =>
  `'${[...bytes].map((byte) => `\\${String(byte.charCodeAt(0)).padStart(3, '0')}`).join('')}'`;

const nearPowerOfTwo = fc
  .tuple(fc.constantFrom('', '-'), fc.constantFrom(5, 7, 8, 15, 16, 31, 32, 51, 53, 62, 63, 64), fc.nat(2))
  .map(([sign, power, offset]) => `(${sign}2^${power}+${offset + 1}-2)`);

/** The source of a Lua number. */
export const luaNumber = fc.oneof(
  fc.integer({ min: -3, max: 40 }).map(String),
  fc.integer().map((whole) => `${whole / 8}`),
  fc.double().map((value) => `tonumber('${Object.is(value, -0) ? '-0' : value}')`),
  nearPowerOfTwo,
);

export const luaString = fc.oneof(anyBytes(40), textOf([...'ab1/"\\ \n\0\x7f'], 4)).map(luaStringOf);

const luaScalar = fc.oneof(luaNumber, luaString, fc.constantFrom('nil', 'true', 'false', 'cjson.null', 'type'));

/** The source of a Lua value. Tables have lists, holes, and `fields` among their keys. */
export function luaValue(fields: string[] = ['a', 'b', 'name']) {
  const key = fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...fields) },
    { weight: 2, arbitrary: fc.integer({ min: -1, max: 14 }).map((index) => `[${index}]`) },
    fc.constantFrom('[1.5]', '[true]', '[2^31]', '[2^40]', '[1/0]', '["\\0"]'),
  );
  return fc.letrec<{ value: string; table: string }>((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, luaScalar, tie('table'), tie('table')),
    table: fc
      .oneof(
        fc.array(tie('value'), { maxLength: 6 }),
        fc.array(
          fc.oneof(
            tie('value'),
            fc.tuple(key, tie('value')).map((entry) => entry.join('=')),
          ),
          { maxLength: 3 },
        ),
        fc.array(
          fc.tuple(key, tie('value')).map((entry) => entry.join('=')),
          { maxLength: 5 },
        ),
      )
      .map((items) => `{${items.join(',')}}`),
  })).value;
}
