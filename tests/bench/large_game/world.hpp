/* The content of the large game: its names, its dependency graph, and the mounts that hold it.
 *
 * The world is an endless row of cells of 100 resources. A cell needs 9 prefabs, and each of those needs 10 textures
 * and one palette that the whole world shares. Soft dependencies make cycles: from each prefab back to its cell, and
 * from each cell to the next in a ring of 25, which is a level.
 *
 * The lowest mount generates every file. Over it are 30 watched folders, which replace the textures of every ninth
 * held cell: a tenth of the resident resources. */
#ifndef BENCH_LARGE_GAME_WORLD_HPP
#define BENCH_LARGE_GAME_WORLD_HPP

#include "../ours.hpp"

#include <atomic>
#include <filesystem>

namespace bench
{

constexpr size_t cell_size = 100, cells_in_level = 25, level_size = cell_size * cells_in_level;
constexpr size_t data_size = 256; /* of each resource */
constexpr size_t rare_count = 10;

using Clock = std::chrono::steady_clock;

class World
{
public:
    /* Writes the watched folders, in a new folder under the system's temporary one. */
    explicit World(size_t held_levels);
    ~World();
    World(const World &) = delete;
    World &operator=(const World &) = delete;

    /* Registers the types, and mounts everything. */
    void attach(rm_manager *rm);

    /* Item 0 of a cell is the cell itself, 1 to 9 are its prefabs, and the rest are textures. */
    static std::string name(size_t cell, size_t item);
    /* Requests a level's cells in a group. */
    void load_level(rm_manager *rm, rm_group group, size_t level) const;

    size_t watched_files() const;
    /* Rewrites a watched file, and returns its name. Any thread. */
    std::string save(size_t file, size_t version) const;

    const size_t held_levels;
    rm_type node = 0, texture = 0;
    rm_type rare = 0;  /* has few resources, named "rare/N" */
    rm_type probe = 0; /* "urgent/N" has 16 bytes, and its loader notes the time */
    rm_type movie = 0; /* "movie/N" is larger than bytes_in_flight, and is read at 200 MB/s */
    std::atomic<Clock::time_point> probe_loaded{};

private:
    std::filesystem::path folder;
};

} // namespace bench

#endif
