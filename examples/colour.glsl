// Included by blur.frag.
#pragma once

float brightness(vec3 colour) {
    return dot(colour, vec3(0.2126, 0.7152, 0.0722));
}

// 1 for equal values, and falling towards 0 as they part.
float similarity(float one, float other, float sharpness) {
    float difference = one - other;
    return exp2(-sharpness * difference * difference);
}
