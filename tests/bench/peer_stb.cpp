/* stb_image as a peer, on files that are in memory already. */
#include "stb.hpp"

using namespace bench;

static void decode(const Options &options)
{
    std::vector<std::string> files = read_files(options, listed_names(options));
    StbImage image;
    time_each(
        0, files.size(),
        [&](size_t item) {
            return image.decode({files[item].data(), files[item].size()});
        },
        [&] { image = {}; });
}

int main(int argc, char **argv)
{
    return run(argc, argv, "stb_image " BENCH_STB_VERSION, {{"decode", decode}});
}
