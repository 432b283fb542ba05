/* What `cat` does with a cold file, without the time that it takes to start. The file, the option "archive", holds the
 * listed files of the option "folder" one after another. */
#include "cold.hpp"

using namespace bench;

namespace
{

/* The calls and the buffer's size are those of GNU coreutils 9.1. `all` may be null. */
void cat(const std::string &path, std::string *all)
{
    int file = open(path.c_str(), O_RDONLY);
    posix_fadvise(file, 0, 0, POSIX_FADV_SEQUENTIAL);
    std::vector<char> buffer(size_t{128} << 10);
    ssize_t got = 0;
    while ((got = read(file, buffer.data(), buffer.size())) > 0) {
        if (all)
            all->append(buffer.data(), static_cast<size_t>(got));
    }
    require(got == 0, "could not read the file");
    close(file);
}

void read_cold_file(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    time_cold(options, names.size(), [&](Digest *digests) {
        std::string all;
        double seconds = seconds_of([&] { cat(options.text("archive"), digests ? &all : nullptr); });
        for (size_t item = 0, start = 0; digests && item < names.size(); item++) {
            size_t size = std::filesystem::file_size(options.text("folder") + "/" + names[item]);
            require(size <= all.size() - start, "the file is too short");
            digests[item].add(0, &all[start], size);
            start += size;
        }
        return seconds;
    });
}

} // namespace

int main(int argc, char **argv)
{
    return run(argc, argv, "The loop of GNU cat", {{"cold", read_cold_file}});
}
