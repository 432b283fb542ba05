/* The library's works on resident resources. Each is really loaded, from a source that makes a file of any name. */
#include "caches.hpp"
#include "ours.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace bench
{
namespace
{

constexpr const char *shared_name = "textures/world_00/props/base_0000000.png";

/* It keeps nothing for a file, so that the heap grows only by what the manager keeps. */
void mount_generated_files(rm_manager *rm)
{
    rm_source_desc source{.label = "generated"};
    source.find = [](const char *, rm_file_info *info, void *) {
        info->size = sizeof(Data);
        return RM_OK;
    };
    source.open = [](const rm_file_request *request, rm_file_info *info, void **file, void *) {
        info->size = sizeof(Data);
        *file = reinterpret_cast<void *>(std::strtoul(request->name + number_in_name, nullptr, 10));
        return RM_OK;
    };
    source.read = [](void *file, uint64_t offset, void *buffer, size_t size, void *) {
        Data data = data_of(static_cast<uint32_t>(reinterpret_cast<uintptr_t>(file)));
        std::memcpy(buffer, reinterpret_cast<const char *>(&data) + offset, size);
        return RM_OK;
    };
    source.list = [](const char *, bool (*)(const char *, uint64_t, void *), void *, void *) { return RM_OK; };
    checked(rm_mount_source(rm, &source, nullptr).bits);
}

rm_result load_plain(rm_load *load, void *)
{
    rm_bytes file = rm_load_bytes(load);
    void *data = rm_load_alloc(load, file.size);
    if (!data)
        return RM_ERR_NO_MEMORY;
    rm_load_set_data(load, std::memcpy(data, file.data, file.size), 0);
    return RM_OK;
}

rm_result load_dependent(rm_load *load, void *user)
{
    if (std::strcmp(rm_load_name(load), shared_name) != 0)
        rm_load_depend(load, rm_load_type(load), shared_name);
    return load_plain(load, user);
}

class Reference
{
public:
    Reference(rm_manager *manager, rm_handle acquired) : rm(manager), handle(acquired)
    {
    }

    Reference(const Reference &) = delete;

    ~Reference()
    {
        rm_release(rm, handle);
    }

    explicit operator bool() const
    {
        return !rm_handle_is_null(handle);
    }

    const Data *get() const
    {
        return static_cast<const Data *>(rm_get(rm, handle));
    }

private:
    rm_manager *rm;
    rm_handle handle;
};

struct Cache {
    Manager manager = make_manager({.keep_ms = RM_KEEP_NONE});
    rm_manager *rm = manager.get();
    rm_type type;

    explicit Cache(Kind kind)
    {
        rm_type_desc desc{.name = "data"};
        if (kind == Kind::finalized) {
            desc.finalize = [](rm_load *, void *) { return RM_OK; };
            desc.dispose = [](void *, bool, void *) {};
        }
        type = checked(rm_register_type(rm, &desc));
        rm_loader_desc loader{.type = type, .load = kind == Kind::dependent ? load_dependent : load_plain};
        check(rm_register_loader(rm, &loader));
        mount_generated_files(rm);
    }

    rm_handle load(const std::string &name, uint32_t = 0) const
    {
        rm_handle handle = rm_acquire(rm, type, name.c_str());
        check(rm_status(rm, handle));
        return handle;
    }

    std::vector<rm_handle> load_each(const std::vector<std::string> &names) const
    {
        std::vector<rm_handle> handles;
        handles.reserve(names.size());
        for (const std::string &name : names)
            handles.push_back(load(name));
        return handles;
    }

    void release_each(const std::vector<rm_handle> &handles) const
    {
        for (rm_handle handle : handles)
            check(rm_release(rm, handle));
    }

    rm_id key_of(const std::string &name) const
    {
        return checked(rm_intern(rm, name.c_str()));
    }

    Reference acquire(const std::string &name) const
    {
        return {rm, rm_acquire(rm, type, name.c_str())};
    }

    Reference acquire(rm_id id) const
    {
        return {rm, rm_acquire_id(rm, type, id)};
    }

    void churn(const std::string &name) const
    {
        rm_release(rm, load(name));
        rm_update(rm, RM_FOREVER);
    }
};

void get(const Options &options)
{
    Cache cache(Kind::plain);
    time_gets(options, cache.load_each(resident_names(options)),
              [rm = cache.rm](rm_handle handle) { return static_cast<const Data *>(rm_get(rm, handle))->number; });
}

rm_result load_levels(rm_load *load, void *user)
{
    const size_t bytes[] = {64, 16, 4};
    rm_load_choose_detail(load, rm_pool_find(rm_load_manager(load), "vram"), bytes, 3);
    return load_plain(load, user);
}

/* Wishes that are the same as before. */
void want_detail(const Options &options)
{
    Cache cache(Kind::plain);
    checked(rm_pool_create(cache.rm, "vram", 0).bits);
    rm_loader_desc loader{.type = cache.type, .load = load_levels};
    check(rm_register_loader(cache.rm, &loader));
    std::vector<rm_handle> handles = cache.load_each(resident_names(options));
    for (rm_handle handle : handles)
        check(rm_want_detail(cache.rm, handle, 1, 5));
    check(rm_update(cache.rm, RM_FOREVER));
    require(rm_detail(cache.rm, handles[0]) == 1, "a wish was not followed");
    time_gets(options, handles,
              [rm = cache.rm](rm_handle handle) { return rm_want_detail(rm, handle, 1, 5) == RM_OK; });
}

/* Hits on resources that only the cache keeps, with the updates that then put each back in line for eviction. */
void acquire_unreferenced(const Options &options)
{
    constexpr size_t hits_a_frame = 1000;
    std::vector<std::string> names = resident_names(options);
    std::vector<uint32_t> order = random_numbers(hits_a_pass, names.size(), 0);
    Cache cache(Kind::plain);
    check(rm_set_keep_ms(cache.rm, cache.type, RM_FOREVER));
    cache.release_each(cache.load_each(names));
    double seconds = best_seconds_of(options, [&] {
        for (size_t hit = 0; hit < hits_a_pass; hit++) {
            cache.acquire(names[order[hit]]);
            if (hit % hits_a_frame == 0)
                rm_update(cache.rm, RM_FOREVER);
        }
    });
    require(rm_get_stats(cache.rm, cache.type).loads == names.size(), "a hit was a miss");
    report("ns", seconds * 1e9 / hits_a_pass);
    report_digest(cache, names);
}

/* What each resource has, and the one resource that may hold them all. */
struct Shape {
    std::vector<std::string> dependencies, held;
    rm_pool pool;
};

rm_result load_shaped(rm_load *load, void *user)
{
    const Shape &shape = *static_cast<const Shape *>(user);
    const char *name = rm_load_name(load);
    if (std::strcmp(name, shared_name) == 0) {
        for (const std::string &held : shape.held)
            rm_load_depend(load, rm_load_type(load), held.c_str());
    } else if (std::find(shape.dependencies.begin(), shape.dependencies.end(), name) == shape.dependencies.end()) {
        for (const std::string &dependency : shape.dependencies)
            rm_load_depend(load, rm_load_type(load), dependency.c_str());
        if (shape.pool.bits)
            rm_load_charge(load, shape.pool, 4096);
    }
    return load_plain(load, user);
}

/* The same figure as `bookkeeping`, for what no peer has a counterpart of. */
void bookkeeping_of(const Options &options)
{
    std::vector<std::string> names = resident_names(options);
    std::string holder = options.text("holder", "");
    Cache cache(options.number("finalize", 0) ? Kind::finalized : Kind::plain);
    Shape shape{make_names(names.size(), options.number("dependencies", 0)), names,
                options.number("charge", 0) ? rm_pool_create(cache.rm, "vram", 0) : rm_pool{}};
    rm_loader_desc loader{.type = cache.type, .load = load_shaped, .user = &shape};
    check(rm_register_loader(cache.rm, &loader));
    rm_group group = rm_group_create(cache.rm, rm_bank_create(cache.rm, "game", cache.type), "level");
    size_t before = heap_bytes();
    if (holder == "resource") {
        cache.load(shared_name);
    } else if (holder == "group") {
        for (const std::string &name : names)
            rm_group_load(cache.rm, group, cache.type, name.c_str());
        check(rm_group_wait(cache.rm, group, RM_FOREVER));
        if (options.number("progress", 0))
            check(rm_group_progress(cache.rm, group).result);
    } else {
        load_all(cache, names);
    }
    check(rm_update(cache.rm, RM_FOREVER));
    report("B", static_cast<double>(heap_bytes() - before) / static_cast<double>(names.size()) - sizeof(Data));
    report_digest(cache, names);
}

double idle_update_ns(const Options &options, rm_manager *rm)
{
    constexpr int updates = 2000;
    return 1e9 / updates * best_seconds_of(options, [rm] {
               for (int update = 0; update < updates; update++)
                   rm_update(rm, 2000);
           });
}

/* A resource's whole life, among that many. */
void scale(const Options &options)
{
    std::vector<std::string> names = resident_names(options);
    auto count = static_cast<double>(names.size());
    Cache cache(Kind::plain);
    check(rm_set_keep_ms(cache.rm, cache.type, 3600 * 1000));
    std::vector<rm_handle> handles;
    report("load_ns", seconds_of([&] { handles = cache.load_each(names); }) * 1e9 / count);
    time_hits(options, cache, names);

    /* The same index, but few enough of its resources for the processor's caches. */
    std::vector<uint32_t> few = random_numbers(hits_a_pass, std::min<size_t>(names.size(), 1000), 0);
    report("warm_ns", best_seconds_of(options, [&] { acquire_each(cache, names, few); }) * 1e9 / hits_a_pass);

    check(rm_update(cache.rm, RM_FOREVER));
    report("idle_held_ns", idle_update_ns(options, cache.rm));
    double seconds = seconds_of([&] {
        cache.release_each(handles);
        check(rm_update(cache.rm, RM_FOREVER));
    });
    report("idle_cached_ns", idle_update_ns(options, cache.rm));
    seconds += seconds_of([&] { require(rm_collect(cache.rm) == names.size(), "not all were evicted"); });
    report("evict_ns", seconds * 1e9 / count);
}

} // namespace

Works cache_works()
{
    return {{"acquire", acquire_by_name<Cache>},
            {"acquire_id", acquire_by_key<Cache>},
            {"acquire_under_churn", acquire_under_churn<Cache>},
            {"acquire_unreferenced", acquire_unreferenced},
            {"get", get},
            {"want_detail", want_detail},
            {"bookkeeping", bookkeeping<Cache>},
            {"bookkeeping_of", bookkeeping_of},
            {"scale", scale}};
}

} // namespace bench
