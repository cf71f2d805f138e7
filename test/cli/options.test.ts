import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CallCommand } from '../../cli/call-command';
import { withCallOptions } from '../../cli/options';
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
  ['f k --arg --dry-run --arg=--url=x --arg , --json', { inputs: 'f k , --dry-run --url=x ,', json: true }],
  ['f --arg 1 k , 2 --arg 3 -- 4', { inputs: 'f k , 1 2 3 4' }],
  ['f , redis://h dry-run url --run --all -h x -p -u', { inputs: 'f , redis://h dry-run url --run --all -h x -p -u' }],
])('reads %s', (line, expected) => {
  expect(parse(line)).toEqual(expected);
});

test.each([
  ['f --trcae , a', /unknown option '--trcae'.*--trace/s],
  ['f , a --url', /argument missing/],
  ['f --timeout 0', /whole number from 1/],
  ['f --now 1e3', /whole number/],
  ...[
    '--dryrun',
    '--dry_run',
    '-dry-run',
    '--Dry-Run',
    '--dry',
    '—dry-run',
    '--dry-run=true',
    '--dry-rnu',
    '--dyr-run',
    '--dyr',
  ].map((typo): [string, RegExp] => [`f --url u , a ${typo}`, /did you mean --dry-run/]),
  ['f --url u k , -- x --dry-run', /put it before the lone --.*--arg/],
  ['f --url u -- --dry-run', /put it before the lone --/],
  ['f , -- --url u', /put it before the lone --/],
  ['f , x --taget redis-7.0', /did you mean --target/],
  ['f , --dryrun', /did you mean --dry-run/],
  ['f --url u --setup --dry-run', /--setup <FILE>' argument missing/],
  ...[
    '--ulr u',
    '--uri=u',
    '-url u',
    '--URL u',
    '--urls u',
    '-u redis://h',
    '--server=rediss://h',
    '-h localhost',
    '-p 6380',
    '--host=h',
  ].map((typo): [string, RegExp] => [`f k , x ${typo}`, /did you mean --url/]),
])('refuses %s', (line, message) => {
  expect(() => parse(line)).toThrow(message);
});

test('passes on any words by --arg', () => {
  const word = fc.oneof(fc.string(), fc.constantFrom('--json', '--url', '--help', '--', ','));
  const property = fc.property(fc.array(word), (words) => {
    expect(parse(['f', ',', ...words.flatMap((value) => ['--arg', value])])).toEqual({
      inputs: ['f', ',', ...words].join(' '),
    });
  });
  fc.assert(property, runs(100));
});
