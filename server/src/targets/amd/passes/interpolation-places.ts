/** The hardware gives weights only at a pixel's centre, centroid and sample. Others are worked out from the centre's. */
import { scalarsOf } from '../../../nir/edit/builder';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import { isIntrinsic } from '../../../nir/queries';
import type { Pass } from '../../../passes/pass';

export const interpolationPlaces: Pass = {
  name: 'interpolation-places',
  run: (shader) =>
    shader.info.stage === 'fragment' &&
    rewriteInstructions(shader, (weights, builder) => {
      const isAtSample = isIntrinsic(weights, 'load_barycentric_at_sample');
      if (!isAtSample && !isIntrinsic(weights, 'load_barycentric_at_offset')) return undefined;
      const centre = builder.intrinsic('load_barycentric_pixel', [], weights.detail, 2, 32);
      // A shader does not say how many samples a pixel has. With one, it lies at the centre.
      if (isAtSample) return centre;
      const [x, y] = scalarsOf(weights.sources[0]);
      const moved = scalarsOf(centre).map((weight) => {
        const [alongX, alongY] = ['ddx_fine', 'ddy_fine'].map((name) =>
          builder.intrinsic(name, [weight], {}, 1, 32),
        );
        return builder.alu('ffma', alongY, y, builder.alu('ffma', alongX, x, weight));
      });
      return builder.vector(moved);
    }),
};
