// Moves a vertex by four bones. Each vertex picks its own, so their matrices need vector registers.
#version 450

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in uvec4 bones;
layout(location = 3) in vec4 weights;
layout(location = 0) out vec3 worldNormal;

layout(binding = 0) uniform Scene {
    mat4 viewProjection;
    mat4 poses[64];
};

void main() {
    mat4 pose = mat4(0.0);
    for (int influence = 0; influence < 4; influence++) {
        pose += weights[influence] * poses[bones[influence]];
    }
    worldNormal = normalize(mat3(pose) * normal);
    gl_Position = viewProjection * (pose * vec4(position, 1.0));
}
