/** The switches that selection and finishing read. Each machine pass declares its own. */
import type { Switch } from '../../passes/pass';

export const scalarTex: Switch = {
  name: 'scalar-tex',
  help: 'Use TEXS, TLDS and TLD4S, whose operands need no wide tuples, where a variant fits',
  onByDefault: true,
};

export const texPad: Switch = {
  name: 'tex-pad',
  help: "Pad a long lookup's second operand group so that it is aligned to four, as nouveau does",
  onByDefault: true,
};

export const localConstants: Switch = {
  name: 'local-constants',
  help: 'Make a constant anew in each block that reads it, if its own block does too',
  onByDefault: true,
};

export const combineInstructions: Switch = {
  name: 'combine',
  help: 'Select one instruction for a pair, such as a comparison and its logic, or an offset address',
  onByDefault: true,
};

export const registerBooleans: Switch = {
  name: 'register-booleans',
  help: 'Keep long-lived booleans in registers when the seven predicates would run short',
  onByDefault: true,
};

export const predicateIfs: Switch = {
  name: 'predicate-ifs',
  help: 'Turn short ifs into predicated instructions',
  onByDefault: true,
};
