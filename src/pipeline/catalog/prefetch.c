/* Downloads files ahead of their use. A download is an asynchronous load whose loader opens the file and reads none
 * of it, which leaves it in the repository's cache. */
#include "pipeline/catalog/prefetch.h"

#include "common/builtin.h"

#include <resmgr/repository.h>
#include <resmgr/resource.h>

#define REPORT_EVERY_US 50000

void rmi_prefetcher_free(rmi_prefetcher *prefetcher)
{
    rm_allocator allocator = rm_get_allocator(prefetcher->rm);
    rmi_map_free(&allocator, &prefetcher->is_repository);
}

static bool stop_listing(const rm_repository_file *file, void *user)
{
    (void)file, (void)user;
    return false;
}

bool rmi_prefetcher_is_repository(rmi_prefetcher *prefetcher, rm_mount mount)
{
    static const bool answers[] = {false, true};
    const bool *answer = rmi_map_get(&prefetcher->is_repository, mount.bits);
    if (answer)
        return *answer;
    rm_result result = rm_list_repository(prefetcher->rm, mount, stop_listing, NULL);
    answer = &answers[result != RM_ERR_STALE && result != RM_ERR_UNSUPPORTED];
    prefetcher->saw_repository |= *answer;
    rm_allocator allocator = rm_get_allocator(prefetcher->rm);
    (void)rmi_map_put(&allocator, &prefetcher->is_repository, mount.bits, (void *)answer); /* or it is asked again */
    return *answer;
}

static rm_result load_nothing(rm_load *load, void *user)
{
    (void)user;
    void *body;
    return rmi_load_new_data(load, 1, 0, &body) ? RM_OK : RM_ERR_NO_MEMORY;
}

static rm_result register_prefetch_loader(rm_manager *rm, rm_type type)
{
    return rm_register_loader(rm, &(rm_loader_desc){.type = type, .load = load_nothing, .stream = true});
}

rm_result rmi_prefetch_start(rmi_prefetcher *prefetcher, const char *name, bool required, rm_handle *download)
{
    rm_manager *rm = prefetcher->rm;
    rm_mount mount;
    bool listed = rm_mounts_of(rm, name, &mount, 1) > 0;
    if (listed ? !rmi_prefetcher_is_repository(prefetcher, mount) : !(required && prefetcher->saw_repository))
        return RM_OK;
    rm_type_desc desc = {.name = "rm.download", .keep_ms = RM_KEEP_NONE};
    rm_type type = rmi_register_once(rm, &desc, register_prefetch_loader);
    if (type)
        *download = rm_acquire_async(rm, type, name);
    if (rm_handle_is_null(*download)) /* such as in a full table: the file is then downloaded when it is opened */
        return rm_last_result() == RM_ERR_NO_MEMORY ? RM_ERR_NO_MEMORY : RM_OK;
    rm_wait(rm, *download, 1); /* with no workers, nothing else would send the request */
    return RM_OK;
}

rm_result rmi_prefetch_wait(rmi_prefetcher *prefetcher, rm_handle download, rmi_progress *progress)
{
    for (;;) {
        rm_result result = rm_wait(prefetcher->rm, download, REPORT_EVERY_US);
        if (result != RM_ERR_TIMEOUT)
            return result;
        result = rmi_progress_report(progress);
        if (result != RM_OK)
            return result;
    }
}
