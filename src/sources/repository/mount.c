/* The public calls on a repository: mounting, refreshing and listing it. */
#include "sources/repository/driver.h"
#include "sources/repository/lifetime.h"
#include "sources/repository/list.h"
#include "sources/repository/open.h"
#include "sources/repository/registry.h"

rm_mount rm_mount_repository(rm_manager *rm, const rm_repository_desc *desc)
{
    if (!rm || !desc || !desc->url || !desc->cache_dir || !desc->cache_dir[0]) {
        rm_fail(RM_ERR_ARGUMENT, "rm_mount_repository needs a manager, a url and a cache_dir");
        return (rm_mount){0};
    }
    rmi_repository *repository = rmi_repository_create(rm, desc);
    if (!repository)
        return (rm_mount){0};
    rm_source_desc source = {.label = repository->downloader.cache.site,
                             .list = rmi_repository_list_names,
                             .poll = rmi_repository_poll,
                             .destroy = rmi_repository_release,
                             .fallback = repository->fallback,
                             .user = repository};
    rmi_repository_describe_files(&source);
    rm_mount_desc untrusted = desc->mount;
    untrusted.trusted = false; /* whoever controls the server, or a name's own URL, chooses the bytes */
    rm_mount mount = rm_mount_source(rm, &source, &untrusted);
    rmi_repository_set_mount(repository, mount);
    rmi_repository_wake(repository); /* an open on another thread may have tried to before the mount was known */
    rmi_repository_release(repository);
    return mount;
}

rm_result rm_refresh_repository(rm_manager *rm, rm_mount mount, uint32_t timeout_us)
{
    rmi_repository *repository = rmi_repository_of(rm, mount);
    if (!repository)
        return rm_last_result();
    rm_result result = repository->offline
                           ? rm_fail(RM_ERR_NETWORK, "%s is mounted offline", repository->downloader.cache.site)
                           : rmi_repository_refresh(repository, timeout_us);
    rmi_repository_wake(repository); /* to report a new index, or to continue a check that has timed out here */
    rmi_repository_release(repository);
    return result;
}

rm_result rm_list_repository(rm_manager *rm, rm_mount mount, bool (*visit)(const rm_repository_file *file, void *user),
                             void *user)
{
    if (!visit)
        return rm_fail(RM_ERR_ARGUMENT, "rm_list_repository needs a function to call");
    rmi_repository *repository = rmi_repository_of(rm, mount);
    if (!repository)
        return rm_last_result();
    rm_result result = rmi_repository_list_files(repository, visit, user);
    rmi_repository_release(repository);
    return result;
}
