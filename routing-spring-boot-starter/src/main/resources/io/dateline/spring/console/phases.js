// @ts-nocheck
import {h} from './dom.js';

/** In the order of a migration, each with what it means for requests. */
export const MEANINGS = {
  LEGACY: 'legacy alone',
  DUAL_WRITE: 'writes mirrored',
  SHADOW_READ: 'reads compared',
  HANDOVER: 'writes need both',
  READ_TARGET: 'target serves reads',
  TARGET: 'target alone',
};

export const PHASES = Object.keys(MEANINGS);

export const phaseChip = phase => h(`span.phase.${phase}`, phase);
