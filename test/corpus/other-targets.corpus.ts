import { nouveauBaseline } from './corpus';
import { allocators, checkFolder } from './verify';

describe('the other targets', () => {
  const tesla = nouveauBaseline('gt200');
  for (const allocator of allocators) {
    const runs = allocator === 'gcra';
    checkFolder(
      'nouveau',
      { target: 'gt200', allocator },
      { runs, mayBeUnsupported: (file) => tesla.get(file)?.same_nir !== 'yes' },
    );
    checkFolder('nouveau', { target: 'gf100', allocator }, { runs });
    checkFolder('nouveau', { target: 'gv100', allocator }, { runs });
    checkFolder('navi21', { target: 'navi21', allocator });
    checkFolder('hsw', { target: 'hsw', allocator }, { runs: true });
  }
});
