// Models: a base colour, the sun, and haze.
#include "view.glsl"

#ifdef VERTEX
uniform vec4 placement; // an offset, and a scale in w
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
out vec3 ray, normal;
out vec2 uv;

void main()
{
    vec3 point = position * placement.w + placement.xyz;
    ray = point - eye.xyz;
    normal = vertex_normal;
    uv = vertex_uv;
    gl_Position = project(point);
}
#endif

#ifdef FRAGMENT
uniform sampler2D image;
uniform vec4 base; // the material's colour; w is 1 if it has a texture
in vec3 ray, normal;
in vec2 uv;
out vec4 colour;

void main()
{
    vec3 flat_normal = cross(dFdx(ray), dFdy(ray));
    vec3 facing = normalize(dot(normal, normal) > 0.0 ? normal : flat_normal);
    vec3 surface = base.rgb * mix(vec3(1.0), texture(image, uv).rgb, base.w);
    colour = to_screen(shade(surface, facing, ray));
}
#endif
