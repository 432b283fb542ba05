/* PhysicsFS as a peer, with stb_image behind it for images. */
#include "cold.hpp"
#include "file_layer.hpp"
#include "small.hpp"
#include "stb.hpp"

#include <atomic>
#include <cstring>
#include <physfs.h>
#include <unordered_map>

using namespace bench;

namespace
{

void check(bool succeeded)
{
    if (!succeeded)
        fail(PHYSFS_getErrorByCode(PHYSFS_getLastErrorCode()));
}

struct Archive {
    Archive()
    {
        check(PHYSFS_init(nullptr));
        PHYSFS_permitSymbolicLinks(1); /* or each open looks for links in every folder of its path */
    }

    static void mount(const Options &options)
    {
        check(PHYSFS_mount(options.text("archive").c_str(), nullptr, 1));
    }

    static void unmount(const Options &options)
    {
        check(PHYSFS_unmount(options.text("archive").c_str()));
    }

    static bool has(const std::string &name)
    {
        return PHYSFS_exists(name.c_str()) != 0;
    }

    static Bytes read(const std::string &name, std::vector<char> &buffer)
    {
        PHYSFS_File *file = PHYSFS_openRead(name.c_str());
        check(file);
        PHYSFS_sint64 length = PHYSFS_fileLength(file);
        auto size = static_cast<size_t>(length);
        buffer.resize(std::max(buffer.size(), size));
        check(PHYSFS_readBytes(file, buffer.data(), size) == length);
        PHYSFS_close(file);
        return {buffer.data(), size};
    }

    static void confine()
    {
        PHYSFS_permitSymbolicLinks(0);
    }

    static void mount_path(const std::string &path)
    {
        check(PHYSFS_mount(path.c_str(), nullptr, 0));
    }

    static int64_t size_of(const std::string &name)
    {
        PHYSFS_Stat stat;
        return PHYSFS_stat(name.c_str(), &stat) ? stat.filesize : -1;
    }

    /* This call sorts the children and gives each once, as rm_list_folder does. */
    static int64_t children(const std::string &folder)
    {
        char **names = PHYSFS_enumerateFiles(folder.c_str());
        check(names);
        int64_t sum = 0;
        for (char **name = names; *name; name++)
            sum += static_cast<int64_t>(std::strlen(*name));
        PHYSFS_freeList(static_cast<void *>(names));
        return sum;
    }

    static int64_t read_in_fours(const std::string &name)
    {
        PHYSFS_File *file = PHYSFS_openRead(name.c_str());
        check(file && PHYSFS_setBuffer(file, 16 << 10));
        int64_t sum = 0;
        for (uint32_t word = 0; PHYSFS_readBytes(file, &word, 4) == 4;)
            sum += word;
        PHYSFS_close(file);
        return sum;
    }
};

/* Each file is read straight into the buffer that the map keeps. */
class FileMap
{
public:
    explicit FileMap(const Options &options)
    {
        archive.mount(options);
    }

    void load(const std::vector<std::string> &names)
    {
        for (const std::string &name : names) {
            auto [entry, is_new] = files.try_emplace(name);
            if (is_new)
                archive.read(name, entry->second);
        }
    }

    Bytes get(const std::string &name) const
    {
        const std::vector<char> &file = files.at(name);
        return {file.data(), file.size()};
    }

    void unload()
    {
        files.clear();
    }

private:
    Archive archive;
    std::unordered_map<std::string, std::vector<char>> files;
};

/* Each thread takes the next name until none is left, and has a read buffer of its own. */
void load_images(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    std::vector<StbImage> images(names.size());
    std::atomic<size_t> next{0};
    Archive archive;
    double seconds = seconds_of([&] { archive.mount(options); });
    seconds += seconds_on_threads(options.number("threads", 1), [&](size_t) {
        std::vector<char> buffer;
        for (size_t item = next++; item < names.size(); item = next++)
            images[item].decode(archive.read(names[item], buffer));
    });
    report("ms", seconds * 1e3);
    Digest digest, sizes;
    for (size_t item = 0; item < images.size(); item++) {
        add_image(digest, item, names[item], images[item].pixels());
        images[item].add_size_to(sizes, item);
    }
    digest.report();
    sizes.report("sizes");
}

} // namespace

int main(int argc, char **argv)
{
    return run(argc, argv, "PhysicsFS " BENCH_PEER_VERSION,
               {{"images", load_images},
                {"read", read_every_file<Archive>},
                {"cold", read_cold_files<Archive>},
                {"small", load_small_files<FileMap>},
                {"mount", mount_archive<Archive>},
                {"miss", miss_every_file<Archive>},
                {"stat", stat_every_file<Archive>},
                {"list", list_folders<Archive>},
                {"fours", read_in_small_pieces<Archive>}});
}
