/* A C++ program as a user of 1.0 would write it from the manual. It is never to be changed. */
#include <resmgr/resmgr.hpp>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <unordered_set>

#define EXPECT(condition) expect(static_cast<bool>(condition), #condition, __LINE__)

struct Sign {
    std::string text;
    resmgr::View<rm_image> picture;
};

struct Poster : Sign {
    int price = 0;
};

struct Texture {
    uint32_t height;
};

RM_DECLARE_RESOURCE(Sign, "sign");

template <> struct resmgr::Resource<Poster> {
    static constexpr const char *name = "poster";
    using Base = Sign;
};

template <> struct resmgr::Resource<Texture> {
    static constexpr const char *name = "texture";
    using Decoded = rm_image;
};

/* NOLINTNEXTLINE(cert-err58-cpp): what throws is the loader, which runs later */
static const resmgr::Enlisted signs([](resmgr::Manager &manager) {
    return manager.register_loader<Sign>("sign", [](resmgr::Load<Sign> &load) {
        if (load.text().empty())
            throw resmgr::CorruptError("it is blank");
        return Sign{std::string(load.text()), load.depend<rm_image>("./flag.ppm")};
    });
});

static void expect(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    (void)std::fprintf(stderr, "line %d: expected %s\nthe last error: %s\n", line, condition, rm_last_message());
    std::abort();
}

static void use_handles(resmgr::Manager &manager)
{
    resmgr::Ref<Sign> sign = resmgr::or_throw(manager.acquire<Sign>("north.sign"));
    EXPECT(sign.ready() && sign->text == "north" && sign->picture->height == 2);
    resmgr::Ref<Sign> again = manager.acquire_async<Sign>(std::string("NORTH.sign"));
    EXPECT(again == sign && sign.refcount() == 2 && std::unordered_set<resmgr::Ref<Sign>>({sign, again}).size() == 1);

    resmgr::Unique<Sign> mine = manager.acquire_unique<Sign>("north.sign");
    mine->text = "south";
    EXPECT(sign->text == "north" && mine != sign);

    resmgr::Ref<Sign> poster = manager.adopt(std::make_unique<Poster>()).share();
    EXPECT(poster.as<Poster>() && sign.as<Poster>().is_null());

    rm_result caught = RM_OK;
    try {
        resmgr::or_throw(manager.acquire<Sign>("blank.sign"));
    } catch (const resmgr::CorruptError &error) {
        caught = error.result();
    }
    EXPECT(caught == RM_ERR_CORRUPT);
}

static void use_banks(resmgr::Manager &manager)
{
    rm_type texture = manager.register_type<Texture>(
        [](resmgr::Load<Texture> &, const rm_image &image) { return Texture{image.height}; });
    EXPECT(rm_register_image_loaders(manager, texture) == RM_OK);
    resmgr::Bank<Texture> textures(manager, "textures");
    resmgr::Group<Texture> cave = textures.create_group("cave");
    EXPECT(cave.load_glob("*.ppm") == RM_OK && cave.wait() == RM_OK && cave.progress().ready == 1);
    uint32_t rows = 0;
    for (resmgr::Group<Texture> group : textures)
        for (resmgr::View<Texture> member : group)
            rows += member->height;
    EXPECT(rows == 2);
}

int main() /* NOLINT(bugprone-exception-escape): one that escapes fails the test */
{
    const rm_memory_file files[] = {
        {"north.sign", "north", 5}, {"blank.sign", "", 0}, {"flag.ppm", "P6 1 2 255\nRGBrgb", 17}};
    resmgr::Manager manager;
    EXPECT(manager.mount_dir(".").bits && rm_mount_memory(manager, files, 3, nullptr).bits);
    EXPECT(resmgr::Enlisted::apply_all(manager) == RM_OK);
    use_handles(manager);
    use_banks(manager);
    EXPECT(manager.update(1000) == RM_OK && manager.collect() > 0 && manager.destroy() == 0);
}
