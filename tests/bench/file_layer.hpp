/* The works of a game's file layer, in CPU time: stat, listing a folder, and reading.
 *
 * They take the Archive of game.hpp, with these besides: mount_path(path); size_of(name), which is -1 for a miss;
 * children(folder), which gives the sum of their names' lengths; and read_in_fours(name), which gives the sum of the
 * file's words. */
#ifndef BENCH_FILE_LAYER_HPP
#define BENCH_FILE_LAYER_HPP

#include "game.hpp"

#include <algorithm>
#include <atomic>
#include <ctime>

namespace bench
{

template <class Work> double thread_seconds_of(Work &&work)
{
    timespec start{}, end{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    work();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return static_cast<double>(end.tv_sec - start.tv_sec) + static_cast<double>(end.tv_nsec - start.tv_nsec) / 1e9;
}

/* Reports the fastest of five passes, for each of `count` items, and the digest of the number that a pass gives. */
template <class Work> void time_passes(size_t count, Work &&work)
{
    double best = 1e9;
    int64_t sum = 0;
    for (int pass = 0; pass < 5; pass++)
        best = std::min(best, thread_seconds_of([&] { sum = work(); }));
    report("ns", best * 1e9 / static_cast<double>(count));
    Digest digest;
    digest.add(0, &sum, sizeof sum);
    digest.report();
}

/* The option "mods" lists paths that are mounted above the archive, and have none of its files. */
template <class Archive> void stat_every_file(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    for (std::string &name : names)
        name += options.number("hit", 1) ? "" : ".absent";
    Archive archive;
    archive.confine();
    archive.mount(options);
    std::ifstream mods(options.text("mods", ""));
    for (std::string path; std::getline(mods, path);)
        archive.mount_path(path);
    time_passes(names.size(), [&] {
        int64_t sum = 0;
        for (const std::string &name : names)
            sum += archive.size_of(name);
        return sum;
    });
}

template <class Archive> void list_folders(const Options &options)
{
    std::vector<std::string> folders = listed_names(options);
    Archive archive;
    archive.mount(options);
    time_passes(folders.size(), [&] {
        int64_t sum = 0;
        for (const std::string &folder : folders)
            sum += archive.children(folder);
        return sum;
    });
}

template <class Archive> void read_in_small_pieces(const Options &options)
{
    std::string name = options.text("name");
    Archive archive;
    archive.mount(options);
    time_passes(static_cast<size_t>(archive.size_of(name)) / 4, [&] { return archive.read_in_fours(name); });
}

/* Each thread reads its share of the files. It reports the CPU time of the busiest thread, and the wall time. */
template <class Archive> void read_on_threads(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    std::vector<double> busy(options.number("threads", 1));
    std::atomic<size_t> next{0};
    Archive archive;
    archive.mount(options);
    double seconds = seconds_on_threads(busy.size(), [&](size_t thread) {
        std::vector<char> buffer;
        busy[thread] = thread_seconds_of([&] {
            for (size_t item = next++; item < names.size(); item = next++)
                archive.read(names[item], buffer);
        });
    });
    report("cpu_ms", *std::max_element(busy.begin(), busy.end()) * 1e3);
    report("ms", seconds * 1e3);
}

} // namespace bench

#endif
