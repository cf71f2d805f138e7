import { afterAll, beforeAll, expect, vi } from 'vitest';
import { splitWords } from '../../core/quoting';
import { encodeReply } from '../../core/resp';
import type { Listener } from '../../listener/listener';
import { startServer } from '../../listener/server';
import { connectRaw, type RawClient } from './raw-client';
import { type RedisServer, startRedis } from './redis-server';

type Conversation = (clients: RawClient[], heard: string[]) => Promise<void>;

export const words = (line: string) => splitWords(line) as string[];
export const post = (client: RawClient, line: string) => client.write(encodeReply(words(line), 2));

export async function say(client: RawClient, heard: string[], lines: string) {
  for (const line of lines.split(/[;\n]/).filter((each) => each.trim())) {
    const reply = await client.send(...words(line));
    heard.push(`${line.trim()} -> ${/^\s*hello/i.test(line) && reply[0] !== '-' ? reply[0] : reply}`);
  }
}

export const untilBlocked = (client: RawClient, count: number) =>
  vi.waitFor(async () => expect(await client.send('INFO', 'clients')).toContain(`blocked_clients:${count}\r`), {
    timeout: 20_000,
    interval: 5,
  });

export const untilBusy = (client: RawClient) =>
  vi.waitFor(async () => expect(await client.send('PING')).toMatch(/^-BUSY/), { timeout: 20_000, interval: 5 });

/** Starts `serve` and real Redis for the calling suite. `compare` holds a conversation with each. */
export function useConversations(clientCount = 3) {
  let redis: RedisServer;
  let ours: Listener;
  beforeAll(async () => {
    [redis, ours] = await Promise.all([startRedis(), startServer(0)]);
  });
  afterAll(async () => {
    ours.close();
    await Promise.all([redis.stop(), ours.closed]);
  });

  async function compare(conversation: Conversation) {
    const transcripts = [];
    for (const port of [redis.port, ours.port]) {
      const clients = await Promise.all(Array.from({ length: clientCount }, () => connectRaw(port)));
      const heard: string[] = [];
      try {
        await say(clients[0], [], 'FLUSHALL; FUNCTION FLUSH');
        await conversation(clients, heard);
      } finally {
        for (const client of clients) client.close();
      }
      transcripts.push(heard);
    }
    expect(transcripts[0]).not.toEqual([]);
    expect(transcripts[1]).toEqual(transcripts[0]);
  }

  return { compare, ourPort: () => ours.port };
}
