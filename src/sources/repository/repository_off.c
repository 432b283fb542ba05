/* The repository calls in a build without downloads, where each fails with RM_ERR_UNSUPPORTED. */
#include <resmgr/repository.h>

static rm_result fail_without_downloads(void)
{
    return rm_fail(RM_ERR_UNSUPPORTED, "this build has no repositories; configure it with -DRESMGR_DOWNLOADS=ON");
}

rm_mount rm_mount_repository(rm_manager *rm, const rm_repository_desc *desc)
{
    (void)rm;
    (void)desc;
    fail_without_downloads();
    return (rm_mount){0};
}

rm_result rm_refresh_repository(rm_manager *rm, rm_mount mount, uint32_t timeout_us)
{
    (void)rm;
    (void)mount;
    (void)timeout_us;
    return fail_without_downloads();
}

rm_result rm_list_repository(rm_manager *rm, rm_mount mount, bool (*visit)(const rm_repository_file *file, void *user),
                             void *user)
{
    (void)rm;
    (void)mount;
    (void)visit;
    (void)user;
    return fail_without_downloads();
}

rm_result rm_empty_download_cache(const char *cache_dir, uint64_t *freed_bytes)
{
    (void)cache_dir;
    if (freed_bytes)
        *freed_bytes = 0;
    return fail_without_downloads();
}
