/* The library's work on files that are not in the page cache. */
#include "cold.hpp"
#include "ours.hpp"

namespace bench
{
namespace
{

using Digests = std::map<std::string, Digest *, std::less<>>; /* by name; empty while the clock runs */

rm_result take_bytes(rm_load *load, rm_bytes bytes, void *user)
{
    const auto &digests = *static_cast<const Digests *>(user);
    if (bytes.data && !digests.empty())
        digests.find(rm_load_name(load))->second->add(0, bytes.data, bytes.size);
    rm_load_set_data(load, user, 0);
    return bytes.data ? RM_OK : rm_last_result();
}

rm_result see_bytes(rm_load *load, void *user)
{
    return take_bytes(load, rm_load_bytes(load), user);
}

rm_result keep_bytes(rm_load *load, void *user)
{
    return take_bytes(load, rm_load_keep_bytes(load), user);
}

/* Mounts, and loads the files as one group. Unless the option "keep" is set, the loader keeps nothing of a file, as
 * `cat` and a peer with one buffer don't. */
double load_group(const Options &options, const std::vector<std::string> &names, Digests &digests)
{
    Manager manager = make_manager({.workers = static_cast<uint32_t>(options.number("workers", 0))});
    rm_manager *rm = manager.get();
    rm_type_desc type_desc{.name = "file"};
    rm_type type = checked(rm_register_type(rm, &type_desc));
    rm_loader_desc loader{.type = type, .load = options.number("keep", 0) ? keep_bytes : see_bytes, .user = &digests};
    check(rm_register_loader(rm, &loader));
    rm_group level = rm_group_create(rm, rm_bank_create(rm, "game", type), "level");
    rm_mount_desc mount{.map = options.number("map", 0) != 0};
    return seconds_of([&] {
        checked(rm_mount_path(rm, options.text("archive").c_str(), &mount).bits);
        for (const std::string &name : names)
            rm_group_load(rm, level, type, name.c_str());
        check(rm_group_wait(rm, level, RM_FOREVER));
    });
}

} // namespace

void load_cold_files(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    time_cold(options, names.size(), [&](Digest *each) {
        Digests digests;
        for (size_t item = 0; each && item < names.size(); item++)
            digests[names[item]] = &each[item];
        return load_group(options, names, digests);
    });
}

} // namespace bench
