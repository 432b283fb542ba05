/* The library's works on a game's files. */
#include "file_layer.hpp"
#include "game.hpp"
#include "ours.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

namespace bench
{
namespace
{

void mount_option(rm_manager *rm, const Options &options)
{
    rm_mount_desc desc{.map = options.number("map", 0) != 0};
    checked(rm_mount_path(rm, options.text("archive").c_str(), &desc).bits);
}

Bytes pixels_of(rm_manager *rm, rm_handle handle)
{
    if (rm_status(rm, handle) != RM_OK)
        fail(rm_message(rm, handle));
    const auto *image = static_cast<const rm_image *>(rm_get(rm, handle));
    return {image->pixels, image->size};
}

struct Archive {
    Manager manager = make_manager({});

    void mount(const Options &options) const
    {
        mount_option(manager.get(), options);
    }

    bool has(const std::string &name) const
    {
        rm_stream *stream = rm_stream_open(manager.get(), name.c_str());
        if (stream)
            rm_stream_close(stream);
        return stream != nullptr;
    }

    Bytes read(const std::string &name, std::vector<char> &buffer) const
    {
        rm_stream *stream = checked(rm_stream_open(manager.get(), name.c_str()));
        size_t size = rm_stream_size(stream);
        buffer.resize(std::max(buffer.size(), size));
        check(rm_stream_read(stream, buffer.data(), size, &size));
        rm_stream_close(stream);
        return {buffer.data(), size};
    }

    static void confine() /* which is the default */
    {
    }

    void mount_path(const std::string &path) const
    {
        checked(rm_mount_path(manager.get(), path.c_str(), nullptr).bits);
    }

    int64_t size_of(const std::string &name) const
    {
        rm_file_stat stat;
        return rm_stat(manager.get(), name.c_str(), &stat) == RM_OK ? static_cast<int64_t>(stat.size) : -1;
    }

    int64_t children(const std::string &folder) const
    {
        int64_t sum = 0;
        auto add = [](const char *child, const rm_file_stat *, void *user) {
            *static_cast<int64_t *>(user) += static_cast<int64_t>(std::strlen(child));
            return true;
        };
        check(rm_list_folder(manager.get(), folder.c_str(), add, &sum));
        return sum;
    }

    int64_t read_in_fours(const std::string &name) const
    {
        rm_stream *stream = checked(rm_stream_open(manager.get(), name.c_str()));
        int64_t sum = 0;
        size_t got = 0;
        for (uint32_t word = 0; rm_stream_read(stream, &word, 4, &got) == RM_OK && got == 4;)
            sum += word;
        rm_stream_close(stream);
        return sum;
    }
};

/* The decoder has no call of its own, so a whole load and an eviction are on the clock. */
void decode(const Options &options)
{
    std::vector<std::string> names = listed_names(options), files = read_files(options, names);
    std::vector<rm_memory_file> listed;
    for (size_t item = 0; item < names.size(); item++)
        listed.push_back({names[item].c_str(), files[item].data(), files[item].size()});
    Manager manager = make_manager({.keep_ms = RM_KEEP_NONE, .retire_updates = 1});
    rm_manager *rm = manager.get();
    checked(rm_mount_memory(rm, listed.data(), listed.size(), nullptr).bits);
    rm_type image = checked(rm_register_image(rm));
    rm_handle handle{};
    time_each(
        0, names.size(),
        [&](size_t item) {
            handle = rm_acquire(rm, image, names[item].c_str());
            return pixels_of(rm, handle);
        },
        [&] {
            rm_release(rm, handle);
            rm_update(rm, RM_FOREVER);
        });
}

/* The waiting thread works too, so there is one worker fewer than there are threads. */
void load_images(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    Manager manager = make_manager({.workers = static_cast<uint32_t>(options.number("threads", 1) - 1)});
    rm_manager *rm = manager.get();
    rm_type image = checked(rm_register_image(rm));
    rm_bank bank = rm_bank_create(rm, "game", image);
    rm_group level = rm_group_create(rm, bank, "level");
    report("ms", 1e3 * seconds_of([&] {
                     mount_option(rm, options);
                     for (const std::string &name : names)
                         rm_group_load(rm, level, image, name.c_str());
                     check(rm_group_wait(rm, level, RM_FOREVER));
                 }));
    std::vector<rm_handle> handles(names.size());
    require(rm_group_handles(rm, level, handles.data(), handles.size()) == names.size(), "an image is missing");
    Digest digest;
    for (size_t item = 0; item < names.size(); item++)
        add_image(digest, item, names[item], pixels_of(rm, handles[item]));
    digest.report();
}

/* Stands for an upload: the pixels go through a staging buffer, in one step. */
rm_result upload(rm_load *load, void *user)
{
    std::vector<char> &staging = *static_cast<std::vector<char> *>(user);
    const auto *image = static_cast<const rm_image *>(rm_load_data(load));
    for (size_t done = 0; done < image->size; done += staging.size()) {
        std::memcpy(staging.data(), static_cast<const char *>(image->pixels) + done,
                    std::min(staging.size(), image->size - done));
    }
    return RM_OK;
}

/* Frames go by while a worker loads every file: images as pixels, and the rest as they are. */
void stream(const Options &options)
{
    constexpr uint32_t allowance_us = 2000;
    constexpr std::chrono::milliseconds rest_of_frame{2};
    std::vector<char> staging(size_t{4} << 20, 1);
    Manager manager = make_manager({.workers = 1});
    rm_manager *rm = manager.get();
    rm_type_desc desc{.name = "texture", .finalize = options.number("upload", 0) ? upload : nullptr, .user = &staging};
    rm_type texture = checked(rm_register_type(rm, &desc)), blob = checked(rm_register_blob(rm));
    check(rm_register_image_loaders(rm, texture));
    mount_option(rm, options);
    std::vector<std::string> names = listed_names(options);
    for (const std::string &name : names)
        checked(rm_acquire_async(rm, rm_type_for_name(rm, name.c_str()) ? texture : blob, name.c_str()).bits);

    std::vector<double> updates;
    while (rm_get_stats(rm, RM_ANY_TYPE).pending) {
        updates.push_back(1e6 * seconds_of([rm] { check(rm_update(rm, allowance_us)); }));
        std::this_thread::sleep_for(rest_of_frame);
    }
    require(!updates.empty() && rm_get_stats(rm, RM_ANY_TYPE).resident == names.size(), "not every file was loaded");
    std::sort(updates.begin(), updates.end());
    report("updates", static_cast<double>(updates.size()));
    report("p99_us", updates[updates.size() * 99 / 100]);
    report("worst_us", updates.back());
}

/* Not timed: makes the packs that the other works read. */
void write_pack(const Options &options)
{
    std::string folder = options.text("folder");
    rm_pack_desc desc{
        .folder = folder.c_str(), .codec = RM_CODEC_LZ4, .cooker = options.number("cook", 0) ? rm_cook_image : nullptr};
    desc.trusted = true; /* Debian's SuperTux has links to the system's fonts */
    check(rm_pack_build(options.text("archive").c_str(), &desc, nullptr));
}

} // namespace

Works game_works()
{
    return {{"decode", decode},
            {"images", load_images},
            {"read", read_every_file<Archive>},
            {"mount", mount_archive<Archive>},
            {"miss", miss_every_file<Archive>},
            {"stat", stat_every_file<Archive>},
            {"list", list_folders<Archive>},
            {"fours", read_in_small_pieces<Archive>},
            {"read_on_threads", read_on_threads<Archive>},
            {"stream", stream},
            {"write_pack", write_pack}};
}

} // namespace bench
