// One triangle behind everything: the sky, and the open sea.
#include "view.glsl"

#ifdef VERTEX
out vec3 ray;

void main()
{
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    ray = forward.xyz + right.xyz * corner.x / right.w + up.xyz * corner.y / up.w;
    gl_Position = vec4(corner, 1.0, 1.0);
}
#endif

#ifdef FRAGMENT
in vec3 ray;
out vec4 colour;

void main()
{
    const vec3 sea = vec3(0.0116, 0.0865, 0.231);
    colour = to_screen(ray.y < 0.0 ? shade(sea, vec3(0.0, 1.0, 0.0), ray * eye.y / -ray.y) : sky(ray));
}
#endif
