/* Loading many small files as resources, and unloading them. A contender is a class with these:
 *
 *     Resources(const Options &options)   mounts the option "archive", which is not timed
 *     void load(names)                    loads each, in that order, and keeps it under its name
 *     Bytes get(const std::string &name)
 *     void unload()                       frees them all
 */
#ifndef BENCH_SMALL_HPP
#define BENCH_SMALL_HPP

#include "game.hpp"

namespace bench
{

/* It goes through the names as many times as the option "levels" says. The digest is taken off the clock. */
template <class Resources> void load_small_files(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    Resources resources(options);
    Digest digest;
    double seconds = 0;
    for (size_t level = options.number("levels", 1); level > 0; level--) {
        seconds += seconds_of([&] { resources.load(names); });
        for (size_t item = 0; item < names.size(); item++) {
            Bytes bytes = resources.get(names[item]);
            digest.add(item, bytes.data, bytes.size);
        }
        seconds += seconds_of([&] { resources.unload(); });
    }
    report("ms", seconds * 1e3);
    digest.report();
}

} // namespace bench

#endif
