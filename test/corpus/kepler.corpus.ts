import { allocators, checkFolder } from './verify';

describe('gk104 and gk110', () => {
  for (const allocator of allocators) {
    checkFolder('nouveau', { target: 'gk104', allocator }, { runs: true });
    checkFolder('nouveau', { target: 'gk110', allocator });
  }
  checkFolder('nouveau', { target: 'gk104', maxRegisters: 24 }, { runs: true });
  checkFolder('forms', { target: 'gk104' });
});
