#version 330
uniform sampler2DShadow shadow_map;
uniform sampler2D pattern;
uniform vec3 eye, light, light_colour, fill, fill_colour, ambient, nail_colour;
uniform float gloss, pattern_strength, creases, opacity, softness;
// A reflection shows only through the lid: its y, half width and height.
uniform vec3 lid;
in vec3 world, facing, albedo, material, in_light;
in vec4 mark;
out vec4 pixel;

void main() {
    if (opacity < 1) {
        vec3 through = mix(eye, world, (lid.x - eye.y) / (world.y - eye.y));
        if (abs(through.x) > lid.y || through.z < 0 || through.z > lid.z) discard;
    }
    vec3 towards_eye = normalize(eye - world), n = normalize(facing);
    vec3 texel = texture(pattern, material.xy + material.zz * vec2(0.3, 0.7)).rgb;
    vec3 surface = albedo * mix(vec3(1), texel * texel * 3, pattern_strength);

    float from_joint = abs(mark.x - round(mark.x) + (texel.g - 0.5) * 0.1);
    float fold = 1 - smoothstep(0.0, 0.09, from_joint);
    float wrinkles = (1 - smoothstep(0.05, 0.3, from_joint)) * (0.5 + 0.4 * cos(from_joint * 55));
    float crease = mix(fold, wrinkles, mark.w) * step(0.5, mark.x) * step(mark.x, 2.5);
    surface *= 1 - creases * crease * vec3(0.75, 1, 1);
    surface = mix(surface, nail_colour, smoothstep(0.0, 0.15, mark.y));
    surface *= 1 - 0.3 * (1 - smoothstep(0.0, 0.15, abs(mark.y)));

    float lit = 0.5 * (texture(shadow_map, in_light + vec3(softness, 0, -0.002))
                     + texture(shadow_map, in_light - vec3(0, softness, 0.002)));
    if (any(greaterThan(abs(in_light.xy - 0.5), vec2(0.49)))) lit = 1;
    // Light wraps a little past the edge, red the farthest, as it does in skin.
    vec3 wrap = vec3(0.3, 0.18, 0.15);
    vec3 direct = max((dot(n, light) + wrap) / (1 + wrap), 0) * lit * light_colour;
    vec3 soft = ambient * (0.7 + 0.3 * dot(n, towards_eye)) + max(dot(n, fill), 0) * fill_colour;
    float shine = pow(max(dot(n, normalize(light + towards_eye)), 0), 16) * gloss * lit;
    pixel = vec4(sqrt(surface * (direct + soft * mark.z) + shine * light_colour * texel.r), opacity);
}
