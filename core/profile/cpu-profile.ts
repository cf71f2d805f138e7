// The .cpuprofile format of V8, which VS Code, Chrome's DevTools and speedscope draw as a flame graph.
import { pathToFileURL } from 'node:url';
import type { Script } from '../script/script';
import type { Location } from '../user-error';
import type { Profile } from './profile';
import { functionName, locateCode, profileLines } from './report';

/** The format holds samples. Each line gets its share of this many, all of one length. */
const SAMPLES = 10_000;

interface Node {
  id: number;
  callFrame: { functionName: string; scriptId: string; url: string; lineNumber: number; columnNumber: number };
  hitCount: number;
  children: number[];
  positionTicks?: { line: number; ticks: number }[];
}

/** Under each function are those that it calls, and then its own lines. */
export function toCpuProfile(runs: { profile: Profile; script: Script | undefined }[]): string {
  const nodes: Node[] = [];
  const samples: number[] = [];
  const totalNs = runs.reduce((sum, { profile }) => sum + profile.ns, 0);
  let passedNs = 0;

  function addNode(parent: Node | undefined, name: string, location?: Location): Node {
    const url = location ? pathToFileURL(location.file).href : '';
    const callFrame = {
      functionName: name,
      scriptId: '0',
      url,
      lineNumber: (location?.line ?? 0) - 1,
      columnNumber: location ? 0 : -1,
    };
    const node: Node = { id: nodes.length + 1, callFrame, hitCount: 0, children: [] };
    nodes.push(node);
    parent?.children.push(node.id);
    return node;
  }

  function addSamples(leaf: Node, ns: number): void {
    passedNs += ns;
    leaf.hitCount = Math.round((SAMPLES * passedNs) / totalNs) - samples.length;
    for (let left = leaf.hitCount; left > 0; left--) samples.push(leaf.id);
  }

  function addCall(parent: Node, profile: Profile, index: number, script: Script | undefined): void {
    const call = profile.nodes[index];
    const name = functionName(call);
    const node = addNode(parent, name, locateCode(script, { offset: call.offset, line: Math.max(call.line, 1) }));
    for (const [at, callee] of profile.nodes.entries()) if (callee.parent === index) addCall(node, profile, at, script);
    for (const { location, ns } of profileLines([call], script)) {
      const leaf = addNode(node, `${name}, line ${location.line}`, location);
      addSamples(leaf, ns);
      leaf.positionTicks = [{ line: location.line, ticks: leaf.hitCount }];
    }
  }

  const root = addNode(undefined, '(root)');
  for (const { profile, script } of runs) {
    addSamples(addNode(root, '(starting the script)'), profile.startNs);
    for (const [at, { parent }] of profile.nodes.entries()) if (parent < 0) addCall(root, profile, at, script);
  }
  const microseconds = totalNs / 1000;
  const timeDeltas = samples.map(() => Number((microseconds / SAMPLES).toPrecision(6)));
  return JSON.stringify({ nodes, startTime: 0, endTime: microseconds, samples, timeDeltas });
}
