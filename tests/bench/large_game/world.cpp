/* The large game's generated source, its watched folders and its loaders. */
#include "world.hpp"

#include <cstring>
#include <fstream>
#include <thread>

namespace bench
{
namespace
{

constexpr size_t mod_count = 30, watched_cell_step = 9, first_texture = 10;
constexpr size_t textures_in_cell = cell_size - first_texture;
constexpr uint64_t small_file_size = 16, movie_size = 300'000'000, movie_bytes_per_us = 200;

/* ---- The generated source ---- */

bool starts_with(const char *name, const char *start)
{
    return std::strncmp(name, start, std::strlen(start)) == 0;
}

rm_result find_file(const char *name, rm_file_info *info, void *)
{
    info->size = starts_with(name, "movie/") ? movie_size : small_file_size;
    return std::strstr(name, "absent") ? RM_ERR_NOT_FOUND : RM_OK;
}

rm_result open_file(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    *file = starts_with(request->name, "movie/") ? user : nullptr;
    return find_file(request->name, info, user);
}

/* A movie's read only waits, as for a disk, so that it adds nothing to the CPU time of the thread that runs it. */
rm_result read_file(void *is_movie, uint64_t, void *buffer, size_t size, void *)
{
    if (is_movie)
        std::this_thread::sleep_for(std::chrono::microseconds(size / movie_bytes_per_us));
    else
        std::memset(buffer, 'x', size);
    return RM_OK;
}

rm_result list_files(const char *folder, bool (*visit)(const char *, uint64_t, void *), void *context, void *user)
{
    size_t first = 0, end = static_cast<const World *>(user)->held_levels * cells_in_level;
    if (std::sscanf(folder, "world/%zu", &first) == 1)
        end = first + 1;
    else if (*folder && !starts_with(folder, "world"))
        return RM_OK;
    for (size_t i = first * cell_size; i < end * cell_size; i++)
        if (!visit(World::name(i / cell_size, i % cell_size).c_str(), small_file_size, context))
            break;
    return RM_OK;
}

/* ---- Loaders. They do next to nothing, so that the time is the library's. ---- */

rm_result load_plain(rm_load *load, void *)
{
    void *data = rm_load_alloc(load, data_size);
    rm_load_set_data(load, data, 0);
    return data ? RM_OK : RM_ERR_NO_MEMORY;
}

rm_result load_node(rm_load *load, void *user)
{
    const World &world = *static_cast<const World *>(user);
    auto depend = [load](rm_type type, const std::string &name, rm_depend_kind kind) {
        rm_request request{.type = type, .name = name.c_str()};
        rm_load_depend_ex(load, &request, kind);
    };
    size_t cell = 0, item = 0;
    require(std::sscanf(rm_load_name(load), "world/%zu/%zu", &cell, &item) == 2, "a node has a strange name");
    if (item == 0) {
        for (size_t prefab = 1; prefab < first_texture; prefab++)
            depend(world.node, World::name(cell, prefab), RM_DEPEND_HARD);
        size_t level_start = cell - cell % cells_in_level;
        depend(world.node, World::name(level_start + (cell + 1) % cells_in_level, 0), RM_DEPEND_SOFT);
    } else {
        for (size_t texture = item * 10; texture < item * 10 + 10; texture++)
            depend(world.texture, World::name(cell, texture), RM_DEPEND_HARD);
        depend(world.texture, "palette.texture", RM_DEPEND_HARD);
        depend(world.node, World::name(cell, 0), RM_DEPEND_SOFT);
    }
    return load_plain(load, user);
}

rm_result load_probe(rm_load *load, void *user)
{
    static_cast<World *>(user)->probe_loaded = Clock::now();
    return load_plain(load, user);
}

rm_result upload(rm_load *, void *)
{
    return RM_OK;
}

rm_type add_type(rm_manager *rm, rm_type_desc desc, rm_result (*load)(rm_load *, void *), World *world)
{
    rm_loader_desc loader{.type = checked(rm_register_type(rm, &desc)), .load = load, .user = world};
    check(rm_register_loader(rm, &loader));
    return loader.type;
}

std::string mod_name(size_t mod)
{
    return "mod" + std::to_string(mod);
}

} // namespace

World::World(size_t levels) : held_levels(levels)
{
    std::string pattern = (std::filesystem::temp_directory_path() / "resmgr-XXXXXX").string();
    require(mkdtemp(pattern.data()) != nullptr, "could not make a temporary folder");
    folder = pattern;
    for (size_t mod = 0; mod < mod_count; mod++)
        std::filesystem::create_directory(folder / mod_name(mod));
    for (size_t file = 0; file < watched_files(); file++)
        save(file, 0);
}

World::~World()
{
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
}

void World::attach(rm_manager *rm)
{
    node = add_type(rm, {.name = "node"}, load_node, this);
    texture = add_type(rm, {.name = "texture", .finalize = upload}, load_plain, this);
    rare = add_type(rm, {.name = "rare"}, load_plain, this);
    probe = add_type(rm, {.name = "probe", .keep_ms = RM_KEEP_NONE}, load_probe, this);
    movie = add_type(rm, {.name = "movie", .keep_ms = RM_KEEP_NONE}, load_plain, this);

    rm_source_desc base{.label = "the generated world",
                        .find = find_file,
                        .open = open_file,
                        .read = read_file,
                        .list = list_files,
                        .user = this};
    checked(rm_mount_source(rm, &base, nullptr).bits);
    rm_mount_desc watched{.watch = true};
    for (size_t mod = 0; mod < mod_count; mod++)
        checked(rm_mount_dir(rm, (folder / mod_name(mod)).c_str(), &watched).bits);
}

std::string World::name(size_t cell, size_t item)
{
    return "world/" + std::to_string(cell) + "/" + std::to_string(item) + (item < first_texture ? ".node" : ".texture");
}

void World::load_level(rm_manager *rm, rm_group group, size_t level) const
{
    for (size_t cell = level * cells_in_level; cell < (level + 1) * cells_in_level; cell++)
        checked(rm_group_load(rm, group, node, name(cell, 0).c_str()).bits);
}

size_t World::watched_files() const
{
    return (held_levels * cells_in_level + watched_cell_step - 1) / watched_cell_step * textures_in_cell;
}

std::string World::save(size_t file, size_t version) const
{
    size_t watched_cell = file / textures_in_cell;
    std::string saved = name(watched_cell * watched_cell_step, first_texture + file % textures_in_cell);
    std::filesystem::path path = folder / mod_name(watched_cell % mod_count) / saved;
    if (version == 0)
        std::filesystem::create_directories(path.parent_path());
    require(static_cast<bool>(std::ofstream(path) << "version " << version << std::flush), "could not save a file");
    return saved;
}

} // namespace bench
