import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CallCommand, withCallOptions } from '../../cli/options';
import { runs } from '../support/runs';

function parse(words: string | string[]) {
  const command = withCallOptions(new CallCommand('run').argument('[INPUT...]'));
  command.exitOverride().configureOutput({ writeErr() {} });
  command.parse(typeof words === 'string' ? words.split(' ') : words, { from: 'user' });
  const { timeout: _, ...options } = command.opts();
  return { inputs: command.args.join(' '), ...options };
}

test.each([
  ['f k , -inf +inf -1 -h --x - ,', { inputs: 'f k , -inf +inf -1 -h --x - ,' }],
  ['--json f --now 5 k , a', { inputs: 'f k , a', json: true, now: 5 }],
  ['f k , a --trace b --setup=s --url u', { inputs: 'f k , a b', trace: true, setup: 's', url: 'u' }],
  ['f , --json=1 --JSON --js', { inputs: 'f , --json=1 --JSON --js' }],
  ['f , --json -- --trace --', { inputs: 'f , --trace --', json: true }],
  ['f -- -k , a', { inputs: 'f -k , a' }],
  ['f -1 - , a', { inputs: 'f -1 - , a' }],
  ['f --setup , k', { inputs: 'f k', setup: ',' }],
  ['f , --dryrun', { inputs: 'f , --dryrun' }],
])('reads %s', (line, expected) => {
  expect(parse(line)).toEqual(expected);
});

test.each([
  ['f --trcae , a', /unknown option '--trcae'.*--trace/s],
  ['f , a --url', /argument missing/],
  ['f --timeout 0', /whole number from 1/],
  ['f --now 1e3', /whole number/],
  ...['--dryrun', '--dry_run', '-dry-run', '--Dry-Run', '--dry', '—dry-run', '--dry-run=true', '--dry-rnu'].map(
    (typo): [string, RegExp] => [`f --url u , a ${typo}`, /did you mean --dry-run/],
  ),
])('refuses %s', (line, message) => {
  expect(() => parse(line)).toThrow(message);
});

test('passes on any words after --', () => {
  const word = fc.oneof(fc.string(), fc.constantFrom('--json', '--url', '--help', '--', ','));
  const property = fc.property(fc.array(word), (words) => {
    expect(parse(['f', ',', '--', ...words])).toEqual({ inputs: ['f', ',', ...words].join(' ') });
  });
  fc.assert(property, runs(100));
});
