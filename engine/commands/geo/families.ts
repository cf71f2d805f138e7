import type { Family } from '../handler';
import { GEO_POINTS } from './points';
import { GEO_SEARCHES } from './search';

export const GEO_COMMANDS: Family = {
  ...GEO_POINTS,
  ...GEO_SEARCHES,
};
