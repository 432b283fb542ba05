// Flat triangles, in pixels from the top left.
#ifdef VERTEX
uniform vec4 screen;
layout(location = 0) in vec2 position;
layout(location = 1) in vec4 vertex_colour;
out vec4 tint;

void main()
{
    tint = vertex_colour;
    gl_Position = vec4(vec2(2.0, -2.0) * position / screen.xy + vec2(-1.0, 1.0), 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
in vec4 tint;
out vec4 colour;

void main()
{
    colour = tint;
}
#endif
