import type { Switch } from '../pass';

export const optimize: Switch = {
  name: 'optimize',
  help: "Run the middle end that a driver runs before its back end. Unless it is named, it is on for GLSL, SPIR-V and Mesa's early dumps",
  onByDefault: false,
};
