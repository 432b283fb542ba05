/* The library's work on many small files, as blobs. */
#include "ours.hpp"
#include "small.hpp"

namespace bench
{
namespace
{

class Blobs
{
public:
    explicit Blobs(const Options &options) : blob(checked(rm_register_blob(rm))), as_group(options.number("group", 0))
    {
        checked(rm_mount_path(rm, options.text("archive").c_str(), nullptr).bits);
    }

    void load(const std::vector<std::string> &names)
    {
        if (as_group) {
            level = rm_group_create(rm, bank, "level");
            for (const std::string &name : names)
                rm_group_load(rm, level, blob, name.c_str());
            check(rm_group_wait(rm, level, RM_FOREVER));
            return;
        }
        handles.reserve(names.size());
        for (const std::string &name : names)
            handles.push_back(rm_acquire(rm, blob, name.c_str()));
    }

    Bytes get(const std::string &name) const
    {
        uint64_t loads = rm_get_stats(rm, blob).loads;
        rm_handle handle = rm_acquire(rm, blob, name.c_str());
        check(rm_status(rm, handle));
        require(rm_get_stats(rm, blob).loads == loads, "a file had not been loaded");
        rm_bytes bytes = *static_cast<const rm_bytes *>(rm_get(rm, handle));
        rm_release(rm, handle);
        return {bytes.data, bytes.size};
    }

    void unload()
    {
        if (as_group)
            check(rm_group_destroy(rm, level));
        for (rm_handle handle : handles)
            rm_release(rm, handle);
        handles.clear();
        rm_collect(rm);
        require(rm_get_stats(rm, blob).resident == 0, "not all were unloaded");
    }

private:
    Manager manager = make_manager({});
    rm_manager *rm = manager.get();
    rm_type blob;
    bool as_group;
    rm_bank bank = rm_bank_create(rm, "game", blob);
    rm_group level{};
    std::vector<rm_handle> handles;
};

/* Not timed: puts the same files in a pack. */
void write_small_pack(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    Blobs blobs(options);
    blobs.load(names);
    std::vector<rm_memory_file> files;
    files.reserve(names.size());
    for (const std::string &name : names) {
        Bytes bytes = blobs.get(name);
        files.push_back({name.c_str(), bytes.data, bytes.size});
    }
    rm_pack_desc desc{.files = files.data(), .file_count = files.size(), .codec = RM_CODEC_LZ4};
    check(rm_pack_build(options.text("pack").c_str(), &desc, nullptr));
}

} // namespace

Works small_works()
{
    return {{"small", load_small_files<Blobs>}, {"write_small_pack", write_small_pack}};
}

} // namespace bench
