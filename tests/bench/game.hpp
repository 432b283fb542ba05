/* The works on a game's files, as far as they are the same for every contender. */
#ifndef BENCH_GAME_HPP
#define BENCH_GAME_HPP

#include "trial.hpp"

#include <fstream>
#include <sstream>

namespace bench
{

/* The lines of the file that the option "names" gives. */
inline std::vector<std::string> listed_names(const Options &options)
{
    std::ifstream list(options.text("names"));
    std::vector<std::string> names;
    for (std::string name; std::getline(list, name);)
        names.push_back(name);
    require(!names.empty(), "the list of names is missing or empty");
    return names;
}

/* The bytes of those files, from the option "folder". */
inline std::vector<std::string> read_files(const Options &options, const std::vector<std::string> &names)
{
    std::vector<std::string> files;
    for (const std::string &name : names) {
        std::ifstream file(options.text("folder") + "/" + name, std::ios::binary);
        std::ostringstream bytes;
        if (!(bytes << file.rdbuf()))
            fail("could not read " + name);
        files.push_back(bytes.str());
    }
    return files;
}

struct Bytes {
    const void *data;
    size_t size;
};

/* JPEG decoders differ by a few levels, so of a JPEG only the size is compared. */
inline void add_image(Digest &digest, size_t item, const std::string &name, Bytes pixels)
{
    bool is_png = name.size() > 4 && name.compare(name.size() - 4, 4, ".png") == 0;
    digest.add(item, is_png ? pixels.data : &pixels.size, is_png ? pixels.size : sizeof pixels.size);
}

/* A texture's bytes can't equal an image's, but its size must. */
inline void add_size(Digest &digest, size_t item, uint32_t width, uint32_t height)
{
    const uint32_t sides[] = {width, height};
    digest.add(item, sides, sizeof sides);
}

inline void add_level(Digest &digest, size_t item, uint32_t level, Bytes bytes)
{
    constexpr size_t most_levels = 32;
    digest.add(item * most_levels + level, bytes.data, bytes.size);
}

/* Times produce(i), which gives Bytes, and discard(), for each item in turn. The digest is taken off the clock. */
template <class Produce, class Discard>
void time_each(double setup_seconds, size_t count, Produce produce, Discard discard)
{
    Digest digest;
    double seconds = setup_seconds;
    for (size_t item = 0; item < count; item++) {
        Bytes bytes{};
        seconds += seconds_of([&] { bytes = produce(item); });
        digest.add(item, bytes.data, bytes.size);
        seconds += seconds_of(discard);
    }
    report("ms", seconds * 1e3);
    digest.report();
}

/* These take a class whose mount(options) opens the option "archive". Its read(name, buffer) gives a whole file's
 * Bytes, in a buffer that only grows, and its has(name) says whether a file is there. Its confine() refuses
 * symbolic links that leave a folder, which both libraries do by default. */

template <class Archive> void read_every_file(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    std::vector<char> buffer;
    Archive archive;
    double seconds = seconds_of([&] { archive.mount(options); });
    time_each(
        seconds, names.size(), [&](size_t item) { return archive.read(names[item], buffer); }, [] {});
}

/* Probes for each file under another extension, as a game does that accepts several formats. */
template <class Archive> void miss_every_file(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    for (std::string &name : names)
        name = name.substr(0, name.rfind('.')) + ".absent";
    Archive archive;
    if (options.number("confined", 1))
        archive.confine();
    archive.mount(options);
    double seconds = best_seconds_of(options, [&] {
        for (const std::string &name : names)
            require(!archive.has(name), "a missing file was found");
    });
    report("ns", seconds * 1e9 / static_cast<double>(names.size()));
}

/* The first file is read on the clock too, so that no work on the index can be put off. */
template <class Archive> void mount_archive(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    std::vector<char> buffer;
    Archive archive;
    report("ms", 1e3 * seconds_of([&] {
                     archive.mount(options);
                     archive.read(names[0], buffer);
                 }));
    Digest digest;
    for (size_t item = 0; item < names.size(); item++) {
        Bytes bytes = archive.read(names[item], buffer);
        digest.add(item, bytes.data, bytes.size);
    }
    digest.report();
}

} // namespace bench

#endif
