// Published libraries, unchanged, against `serve`.
import { FlowProducer, Queue, QueueEvents, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { RateLimiterRedis } from 'rate-limiter-flexible';
import { expect, onTestFinished, test } from 'vitest';
import { serveForTest } from '../support/serve';

async function bull(process) {
  const connection = { host: '127.0.0.1', port: (await serveForTest()).port };
  const parts = {
    queue: new Queue('jobs', { connection }),
    events: new QueueEvents('jobs', { connection, lastEventId: '0' }),
    flows: new FlowProducer({ connection }),
    worker: new Worker('jobs', process, { connection, autorun: false }),
  };
  onTestFinished(async () => {
    await Promise.all(Object.values(parts).map((part) => part.close()));
  });
  await Promise.all(Object.values(parts).map((part) => part.waitUntilReady()));
  return parts;
}

test('bullmq runs jobs by priority, and a delayed one no sooner than due', async () => {
  const order = [];
  const { queue, events, worker } = await bull(async (job) => order.push(job.name));
  const jobs = await queue.addBulk([
    { name: 'low', data: {}, opts: { priority: 9 } },
    { name: 'high', data: {}, opts: { priority: 1 } },
    { name: 'plain', data: {} },
  ]);
  worker.run();
  await Promise.all(jobs.map((job) => job.waitUntilFinished(events)));
  const delayed = await queue.add('delayed', {}, { delay: 300 });
  await delayed.waitUntilFinished(events);
  expect(order).toEqual(['plain', 'high', 'low', 'delayed']);
  expect((await queue.getJob(delayed.id)).processedOn).toBeGreaterThanOrEqual(delayed.timestamp + 300);
  expect(await queue.getJobCounts('completed', 'waiting', 'delayed')).toMatchObject({
    completed: 4,
    waiting: 0,
    delayed: 0,
  });
});

test('bullmq retries with backoff, then fails a job', async () => {
  const { queue, events, worker } = await bull(async (job) => {
    if (job.attemptsMade < job.data.failures) throw new Error(`attempt ${job.attemptsMade}`);
    return 'done';
  });
  worker.run();
  const options = { attempts: 3, backoff: { type: 'fixed', delay: 20 } };
  expect(await (await queue.add('flaky', { failures: 2 }, options)).waitUntilFinished(events)).toBe('done');
  await expect((await queue.add('bad', { failures: 9 }, options)).waitUntilFinished(events)).rejects.toThrow(
    'attempt 2',
  );
  expect(await queue.getFailedCount()).toBe(1);
});

test('bullmq runs a flow, children first', async () => {
  const { flows, events, worker } = await bull(async (job) =>
    Object.values<number>(await job.getChildrenValues()).reduce((sum, each) => sum + each, job.data.n),
  );
  worker.run();
  const node = (n, children?) => ({ name: `n${n}`, queueName: 'jobs', data: { n }, children });
  const { job } = await flows.add(node(1, [node(10, [node(100)]), node(1000)]));
  expect(await job.waitUntilFinished(events)).toBe(1111);
});

test.each([2, 3])('rate-limiter-flexible counts, refuses and forgets, with %i points', async (points) => {
  const storeClient = new Redis({ host: '127.0.0.1', port: (await serveForTest()).port });
  onTestFinished(() => storeClient.disconnect());
  const limiter = new RateLimiterRedis({ storeClient, points, duration: 600, blockDuration: 900 });
  for (let left = points - 1; left >= 0; left--) expect((await limiter.consume('user')).remainingPoints).toBe(left);
  await expect(limiter.consume('user')).rejects.toMatchObject({ remainingPoints: 0, consumedPoints: points + 1 });
  expect((await limiter.get('user')).msBeforeNext).toBeGreaterThan(600_000);
  await limiter.delete('user');
  expect((await limiter.consume('user')).isFirstInDuration).toBe(true);
});
