/* Finding a repository by its mount, and counting its users. */
#include "sources/repository/registry.h"

#include "base/assert.h"
#include "base/error.h"
#include "common/attachment.h"

#define ATTACHMENT_KEY "rm.repositories"

typedef struct rmi_repository_registry {
    rmi_attachment attachment; /* its mutex is the registry's lock */
    rmi_repository *first;
} rmi_repository_registry;

bool rmi_repository_register(rmi_repository *repository)
{
    rmi_repository_registry *registry = rmi_attachment_of(repository->rm, ATTACHMENT_KEY, sizeof *registry, NULL);
    if (!registry)
        return false;
    rmi_lock(&registry->attachment.mutex);
    repository->registry = registry;
    repository->users = 2;
    repository->next = registry->first;
    registry->first = repository;
    rmi_unlock(&registry->attachment.mutex);
    return true;
}

void rmi_repository_set_mount(rmi_repository *repository, rm_mount mount)
{
    rmi_lock(&repository->registry->attachment.mutex);
    repository->mount = mount;
    rmi_unlock(&repository->registry->attachment.mutex);
}

rmi_repository *rmi_repository_of(rm_manager *rm, rm_mount mount)
{
    if (!rm) {
        rm_fail(RM_ERR_ARGUMENT, "the manager is NULL");
        return NULL;
    }
    /* An unmounted repository stays in the list while its files are open, so ask the manager about the mount first. */
    bool mounted = rm_get_mount_label(rm, mount, NULL, 0) > 0;
    rmi_repository_registry *registry = mounted ? rm_find_attachment(rm, ATTACHMENT_KEY) : NULL;
    rmi_repository *repository = NULL;
    if (registry) {
        rmi_lock(&registry->attachment.mutex);
        for (repository = registry->first; repository && repository->mount.bits != mount.bits;)
            repository = repository->next;
        if (repository)
            repository->users++;
        rmi_unlock(&registry->attachment.mutex);
    }
    if (!repository)
        rm_fail(RM_ERR_STALE, "the mount is not a repository, or has been unmounted");
    return repository;
}

bool rmi_repository_remove_user(rmi_repository *repository)
{
    rmi_repository_registry *registry = repository->registry;
    rmi_lock(&registry->attachment.mutex);
    RMI_ASSERT(repository->users > 0);
    bool last = --repository->users == 0;
    if (last) {
        rmi_repository **link = &registry->first;
        while (*link != repository)
            link = &(*link)->next;
        *link = repository->next;
    }
    rmi_unlock(&registry->attachment.mutex);
    return last;
}

void rmi_repository_wake(rmi_repository *repository)
{
    rmi_lock(&repository->registry->attachment.mutex);
    rm_mount mount = repository->mount;
    rmi_unlock(&repository->registry->attachment.mutex);
    rmi_kept_error error;
    rmi_keep_error(&error);
    if (rm_wake_mount(repository->rm, mount) != RM_OK) /* it is not mounted yet, or no longer */
        rmi_restore_error(&error);
}
