// Counts values into bins in shared memory. With many bins, that memory limits the waves, not registers.
// Compare: nirls stats examples/histogram.comp
//          nirls stats examples/histogram.comp --spec 0=8192
#version 450

layout(local_size_x = 256) in;
layout(constant_id = 0) const uint binCount = 256;

layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) buffer Totals { uint totals[]; };

shared uint bins[binCount];

void main() {
    for (uint bin = gl_LocalInvocationIndex; bin < binCount; bin += gl_WorkGroupSize.x) {
        bins[bin] = 0;
    }
    barrier();

    float value = clamp(values[gl_GlobalInvocationID.x], 0.0, 1.0);
    atomicAdd(bins[uint(value * float(binCount - 1))], 1);
    barrier();

    for (uint bin = gl_LocalInvocationIndex; bin < binCount; bin += gl_WorkGroupSize.x) {
        if (bins[bin] > 0) atomicAdd(totals[bin], bins[bin]);
    }
}
