// `npm run bench [-- TOPIC...]` prints each comparison. A ratio above 1 means that we are faster or smaller.
import type { Comparison } from './comparison';

const TOPICS: Record<string, () => Promise<{ measure(): Promise<Comparison[]> }>> = {
  editor: () => import('./editor'),
  lint: () => import('./lint'),
  hosts: () => import('./hosts'),
  lua: () => import('./lua'),
  estimates: () => import('./estimates'),
  cli: () => import('./cli'),
  cases: () => import('./cases'),
  debug: () => import('./debug'),
  matching: () => import('./matching'),
  run: () => import('./run'),
  scripts: () => import('./scripts'),
  targets: () => import('./targets'),
  serve: () => import('./serve'),
  memory: () => import('./memory'),
};

function describe({ job, unit = 'ms', ours, peers }: Comparison): string {
  const figure = (value: number): string => `${Number(value.toPrecision(3))} ${unit}`;
  const others = Object.entries(peers).map(
    ([name, value]) => `${name} ${figure(value)} (${(value / ours).toFixed(2)}x)`,
  );
  return `  ${job}: ${[`ours ${figure(ours)}`, ...others].join(', ')}`;
}

async function main(wanted: string[]): Promise<void> {
  for (const topic of wanted.length > 0 ? wanted : Object.keys(TOPICS)) {
    if (!(topic in TOPICS)) throw new Error(`No benchmark is named ${topic}. There are: ${Object.keys(TOPICS)}`);
    console.log(topic);
    const { measure } = await TOPICS[topic]();
    for (const comparison of await measure()) console.log(describe(comparison));
  }
}

// Node reads these certificates at each start, whatever it is to run.
delete process.env.NODE_EXTRA_CA_CERTS;
main(process.argv.slice(2));
