/* The library's works on a game's images, cooked to textures. */
#include "game.hpp"
#include "ours.hpp"

#include <algorithm>

namespace bench
{
namespace
{

void require_compressed_with_mipmaps(const rm_texture &texture)
{
    require(rm_texture_format_of(texture.vk_format).block_width == 4, "a texture is not block-compressed");
    require(texture.first_level == 0 && std::max(texture.width, texture.height) >> (texture.levels - 1) == 1,
            "a texture lacks some of its mipmaps");
    for (uint32_t level = 0; level < texture.levels; level++)
        require(texture.level[level].size == rm_texture_level_size(&texture, level), "a level has the wrong size");
}

/* The waiting thread works too, so there is one worker fewer than there are threads. */
void load_textures(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    Manager manager = make_manager({.workers = static_cast<uint32_t>(options.number("threads", 1) - 1)});
    rm_manager *rm = manager.get();
    rm_type type = checked(rm_register_texture(rm));
    rm_group level = rm_group_create(rm, rm_bank_create(rm, "game", type), "level");
    report("ms", 1e3 * seconds_of([&] {
                     checked(rm_mount_path(rm, options.text("archive").c_str(), nullptr).bits);
                     for (const std::string &name : names)
                         rm_group_load(rm, level, type, name.c_str());
                     check(rm_group_wait(rm, level, RM_FOREVER));
                 }));
    std::vector<rm_handle> handles(names.size());
    require(rm_group_handles(rm, level, handles.data(), handles.size()) == names.size(), "a texture is missing");
    Digest digest, sizes;
    for (size_t item = 0; item < names.size(); item++) {
        const auto *texture = static_cast<const rm_texture *>(checked(rm_get(rm, handles[item])));
        require_compressed_with_mipmaps(*texture);
        add_size(sizes, item, texture->width, texture->height);
        for (uint32_t i = 0; i < texture->levels; i++)
            add_level(digest, item, i, {texture->level[i].data, texture->level[i].size});
    }
    digest.report();
    sizes.report("sizes");
}

/* Not timed. */
void write_texture_pack(const Options &options)
{
    std::string folder = options.text("folder");
    rm_pack_desc desc{.folder = folder.c_str(), .codec = RM_CODEC_LZ4, .cooker = rm_cook_texture};
    check(rm_pack_build(options.text("archive").c_str(), &desc, nullptr));
}

} // namespace

Works texture_works()
{
    return {{"textures", load_textures}, {"write_texture_pack", write_texture_pack}};
}

} // namespace bench
