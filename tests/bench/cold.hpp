/* The works on files that are not in the page cache, as far as they are the same for every contender. */
#ifndef BENCH_COLD_HPP
#define BENCH_COLD_HPP

#include "game.hpp"

#include <algorithm>
#include <atomic>
#include <fcntl.h>
#include <filesystem>
#include <sys/mman.h>
#include <unistd.h>

namespace bench
{

/* Drops a file from the page cache, and says whether all of it went. */
inline bool drop_from_cache(const std::filesystem::path &path)
{
    size_t size = std::filesystem::file_size(path);
    if (size == 0)
        return true;
    int file = open(path.c_str(), O_RDONLY);
    void *mapping = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
    std::vector<unsigned char> pages((size - 1) / static_cast<size_t>(sysconf(_SC_PAGESIZE)) + 1);
    if (mapping == MAP_FAILED || posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) != 0 ||
        mincore(mapping, size, pages.data()) != 0)
        fail("could not drop " + path.string() + " from the page cache");
    munmap(mapping, size);
    close(file);
    return std::none_of(pages.begin(), pages.end(), [](unsigned char page) { return page & 1; });
}

/* Pages that are being written, or read ahead for the last round, stay. So a file gets a few tries. */
inline void make_file_cold(const std::filesystem::path &path)
{
    for (int tries = 0; !drop_from_cache(path); tries++) {
        if (tries == 100)
            fail(path.string() + " stays in memory, so no read of it is cold. If it is on tmpfs, set TMPDIR to a "
                                 "folder on a disk");
        int file = open(path.c_str(), O_RDONLY);
        fdatasync(file);
        close(file);
        usleep(2000);
    }
}

/* The option "archive": a file, or the files under a folder. Folders and inodes stay cached. */
inline void make_cold(const Options &options)
{
    std::filesystem::path archive = options.text("archive");
    if (!std::filesystem::is_directory(archive))
        return make_file_cold(archive);
    for (const auto &entry : std::filesystem::recursive_directory_iterator(archive)) {
        if (entry.is_regular_file())
            make_file_cold(entry.path());
    }
}

/* Times pass(nullptr), which gives its own seconds. Hashing would take a large share of those, so the digest comes from
 * a second pass, also cold, which is given a Digest for each of `count` files. */
template <class Pass> void time_cold(const Options &options, size_t count, Pass pass)
{
    make_cold(options);
    report("ms", 1e3 * pass(nullptr));
    make_cold(options);
    std::vector<Digest> digests(count);
    pass(digests.data());
    Digest all;
    all.add(0, digests.data(), count * sizeof(Digest));
    all.report();
}

/* For a class as in game.hpp, which also has unmount(options). Each thread takes the next name until none is left, and
 * has a buffer of its own. */
template <class Archive> void read_cold_files(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    Archive archive;
    time_cold(options, names.size(), [&](Digest *digests) {
        std::atomic<size_t> next{0};
        double seconds = seconds_of([&] { archive.mount(options); });
        seconds += seconds_on_threads(options.number("threads", 1), [&](size_t) {
            std::vector<char> buffer;
            for (size_t item = next++; item < names.size(); item = next++) {
                Bytes bytes = archive.read(names[item], buffer);
                if (digests)
                    digests[item].add(0, bytes.data, bytes.size);
            }
        });
        archive.unmount(options);
        return seconds;
    });
}

} // namespace bench

#endif
