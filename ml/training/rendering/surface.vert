#version 330
uniform mat4 camera, light_camera;
in vec3 position, normal, colour, material_position;
// Position along the finger in joints, how far inside a nail, ambient light let in, how dorsal.
in vec4 marks;
out vec3 world, facing, albedo, material, in_light;
out vec4 mark;

void main() {
    world = position;
    facing = normal;
    albedo = colour;
    material = material_position;
    mark = marks;
    in_light = (light_camera * vec4(position + normal * 0.003, 1)).xyz * 0.5 + 0.5;
    gl_Position = camera * vec4(position, 1);
}
