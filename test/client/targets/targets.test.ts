import { beforeEach, describe, expect, test, vi } from 'vitest';
import { killScript } from '../../../client/running/kill';
import { destinationName } from '../../../client/targets/destination';
import { readSavedServer } from '../../../client/targets/saved-server';
import { ServerStore } from '../../../client/targets/server-store';
import { Targets } from '../../../client/targets/targets';
import { OK } from '../../../core/reply';
import { lacks } from '../../support/programs';
import { connectRaw } from '../../support/raw-client';
import { startRedis } from '../../support/redis-server';
import { memento, secretStorage, settings, window } from '../fake-vscode';

vi.mock('vscode', () => import('../fake-vscode'));

const URL = 'redis://db.test:6379';
const server = (name: string, url = URL) => readSavedServer({ name, url }, 'user', '.');
/** As release 0.1.0 wrote it. */
const FORMAT_1 = { '["server","redis://db.test:6379","default",""]': '{"password":"old","sentinelPassword":"watch"}' };

function open(stored: object[] = [], secretValues = {}) {
  const secrets = secretStorage(secretValues);
  const store = new ServerStore(secrets as never);
  const targets = new Targets(memento(), store);
  Object.assign(settings, { globalValue: stored, workspaceValue: undefined, onChange: () => targets.reload() });
  const passwordOf = async (name: string) => (await store.addressWithPasswords(store.named(name))).password;
  return { secrets, store, targets, passwordOf };
}

beforeEach(() => void vi.resetAllMocks());

describe('passwords', () => {
  test('two servers at one address each keep their own', async () => {
    const { store, secrets, passwordOf } = open();
    await store.save(server('a'), { password: 'first' });
    await store.save(server('b', `${URL}/2`), { password: 'second' });
    await store.save(server('c'), {});
    expect(await Promise.all(['a', 'b', 'c'].map(passwordOf))).toEqual(['first', 'second', undefined]);
    await store.remove(store.named('b'));
    expect(await passwordOf('a')).toBe('first');
    expect([...secrets.values.values()].join()).not.toContain('second');
    await store.remove(store.named('a'));
    expect(secrets.values.size).toBe(0);
  });

  test('one that version 0.1 stored serves each of its servers, whatever is saved beside them', async () => {
    const { store, passwordOf } = open([server('a').stored, server('b').stored], FORMAT_1);
    await store.save(server('new'), { password: 'other' });
    await store.save(server('b'), {}, store.named('b'));
    expect(await store.passwords(store.named('a'))).toEqual({ password: 'old', sentinelPassword: 'watch' });
    expect([await passwordOf('b'), await passwordOf('new')]).toEqual([undefined, 'other']);
  });

  test.each(['forgotten', 'removed', 'moved'])(
    'one that version 0.1 stored is deleted when its only server is %s',
    async (how) => {
      const { store, secrets } = open([server('a').stored], FORMAT_1);
      if (how === 'removed') await store.remove(store.named('a'));
      else await store.save(server('a', how === 'moved' ? 'redis://other.test' : URL), {}, store.named('a'));
      expect(secrets.values.size).toBe(0);
    },
  );

  test('a name that is changed in settings keeps its password, and an address does not', async () => {
    const { store, passwordOf } = open();
    await store.save(server('a'), { password: 'first' });
    settings.globalValue = [server('renamed').stored, server('a', 'redis://other.test').stored];
    expect([await passwordOf('renamed'), await passwordOf('a')]).toEqual(['first', undefined]);
  });
});

describe('the selected server', () => {
  test('stays selected through an edit of its name and address', async () => {
    const { store, targets } = open([server('a').stored]);
    const [previous, edited] = [store.named('a'), server('b', 'redis://other.test')];
    await targets.select({ kind: 'dry-run', server: previous });
    await targets.keepSelection(previous, edited, () => store.save(edited, {}, previous));
    expect(destinationName(targets.current)).toBe('b (dry run)');
    expect(window.showWarningMessage).not.toHaveBeenCalled();
  });

  test('is given up with a warning when settings change it, and does not come back by itself', async () => {
    const { store, targets } = open([server('a').stored]);
    await targets.select({ kind: 'live', server: store.named('a') });
    for (const url of ['redis://other.test', URL]) {
      settings.globalValue = [server('a', url).stored];
      targets.reload();
    }
    await vi.waitFor(() => expect(window.showWarningMessage).toHaveBeenCalledOnce());
    expect(window.showWarningMessage.mock.calls[0][0]).toContain('a was changed or removed');
    expect(targets.current.kind).toBe('embedded');
  });
});

describe('Kill Running Script', () => {
  test('stops a dry run, and sends nothing to the selected server', async () => {
    const { store, targets } = open([server('a').stored]);
    await targets.select({ kind: 'live', server: store.named('a') });
    const connect = vi.spyOn(targets, 'openQuietly').mockRejectedValue(new Error('not to be called'));
    const kill = vi.fn(async () => OK);
    const destination = { kind: 'dry-run', server: store.named('a') } as const;
    await targets.whileRunning({ title: 'spin.lua', destination, kill }, () => killScript({ targets }));
    expect(kill).toHaveBeenCalledOnce();
    expect(connect).not.toHaveBeenCalled();
  });

  test('sends nothing if the run ends while the question is open', async () => {
    const { store, targets } = open([server('a').stored]);
    const script = {
      title: 'spin.lua',
      destination: { kind: 'live', server: store.named('a') } as const,
      kill: vi.fn(),
    };
    targets.running.add(script);
    window.showWarningMessage.mockImplementation(async () => targets.running.delete(script) && 'Kill');
    await killScript({ targets });
    expect(script.kill).not.toHaveBeenCalled();
  });

  test.skipIf(lacks('redis'))("stops another client's script on a busy server whose dry run is selected", async () => {
    const redis = await startRedis({ config: ['busy-reply-threshold 10'] });
    const [other, probe] = [await connectRaw(redis.port), await connectRaw(redis.port)];
    const { store, targets } = open([server('a', `${redis.url}/3`).stored]);
    try {
      await targets.select({ kind: 'dry-run', server: store.named('a') });
      const spinning = other.send('EVAL', 'while true do end', '0');
      await expect.poll(() => probe.send('PING'), { timeout: 30_000 }).toContain('BUSY');
      window.showWarningMessage.mockResolvedValue('Kill');
      await killScript({ targets });
      expect(await spinning).toContain('Script killed');
    } finally {
      targets.dispose();
      other.close();
      probe.close();
      await redis.stop();
    }
  });
});
