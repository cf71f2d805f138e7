import type { Family } from '../handler';
import { STREAM_ADDING } from './adding';
import { STREAM_CLAIMING } from './claiming';
import { STREAM_DELETING } from './deleting';
import { STREAM_GROUPS } from './groups';
import { STREAM_INFO } from './info';
import { STREAM_PENDING } from './pending';
import { STREAM_RANGES } from './ranges';
import { STREAM_READING } from './reading';

export const STREAM_COMMANDS: Family = {
  ...STREAM_ADDING,
  ...STREAM_CLAIMING,
  ...STREAM_DELETING,
  ...STREAM_GROUPS,
  ...STREAM_INFO,
  ...STREAM_PENDING,
  ...STREAM_RANGES,
  ...STREAM_READING,
};
