// The camera, the sky and the light, which every 3D shader shares.
uniform vec4 eye;     // its position
uniform vec4 right;   // its axes; w is the scale of the projection along each
uniform vec4 up;
uniform vec4 forward;

const vec3 sun = normalize(vec3(-0.55, 0.6, 0.35));

vec4 project(vec3 point)
{
    vec3 ray = point - eye.xyz;
    float depth = dot(ray, forward.xyz);
    return vec4(dot(ray, right.xyz) * right.w, dot(ray, up.xyz) * up.w, depth * 0.999 - 2.0, depth);
}

vec3 sky(vec3 ray)
{
    vec3 direction = normalize(ray);
    vec3 colour = mix(vec3(0.72, 0.80, 0.88), vec3(0.16, 0.36, 0.78), sqrt(clamp(direction.y * 2.2, 0.0, 1.0)));
    return colour + vec3(0.5, 0.4, 0.25) * pow(max(dot(direction, sun), 0.0), 12.0);
}

// A surface in the sun, seen through haze.
vec3 shade(vec3 surface, vec3 normal, vec3 ray)
{
    vec3 light = vec3(0.28, 0.33, 0.44) + vec3(1.15, 1.05, 0.85) * max(dot(normal, sun), 0.0);
    return mix(surface * light, sky(ray), 1.0 - exp(-pow(length(ray) / 850.0, 2.0)));
}

vec4 to_screen(vec3 linear)
{
    return vec4(pow(linear, vec3(1.0 / 2.2)), 1.0);
}
