// A blur that keeps edges. It reads every texel before it weighs any, so all of them are live at once.
// Compare: nirls compile examples/blur.frag --explain
//          nirls compile examples/blur.frag --explain -D RADIUS=2
#version 450
#include "colour.glsl"

#ifndef RADIUS
#define RADIUS 7
#endif

const int taps = 2 * RADIUS + 1;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 blurred;
layout(binding = 0) uniform sampler2D image;
layout(push_constant) uniform Blur {
    vec2 texelStep;
    float sharpness;
};

void main() {
    vec4 texels[taps];
    float meanBrightness = 0.0;
    for (int tap = 0; tap < taps; tap++) {
        texels[tap] = texture(image, uv + float(tap - RADIUS) * texelStep);
        meanBrightness += brightness(texels[tap].rgb) / float(taps);
    }

    vec4 sum = vec4(0.0);
    float totalWeight = 0.0;
    for (int tap = 0; tap < taps; tap++) {
        float weight = similarity(brightness(texels[tap].rgb), meanBrightness, sharpness);
        sum += weight * texels[tap];
        totalWeight += weight;
    }
    blurred = sum / totalWeight;
}
