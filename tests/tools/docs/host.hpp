/* An imaginary game: what the manual's fragments of C++ take for granted. They are compiled against it, never linked.
 */
#include <resmgr/resmgr.hpp>

#include <cstdio>
#include <string>
#include <string_view>

struct Gpu;

struct Level {
    explicit Level(std::string_view text);
};
struct Material {
    std::string text;
    resmgr::View<rm_image> albedo;
};
struct Monster {
    bool nocturnal;
};
RM_DECLARE_RESOURCE(Level, "level");
RM_DECLARE_RESOURCE(Material, "material");
RM_DECLARE_RESOURCE(Monster, "monster");

/* The manual itself shows how these three become resources. */
struct Texture {
    Texture(Gpu &gpu, const rm_image &image);
};
struct Weapon {
};
struct Sword : Weapon {
    int edge;
};

extern resmgr::Manager manager;

Level load_level(resmgr::Load<Level> &load);
Gpu &open_gpu();
void draw(const void *pixels, uint32_t width, uint32_t height);
void sharpen(int edge);
