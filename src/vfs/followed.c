/* The names that the host has streams open on, so that a change to one of them can send an event. */
#include "vfs/followed.h"

#include "name/name.h"

#include <string.h>

static rm_id id_of_followed(const char *name)
{
    return rmi_name_id(name, strlen(name));
}

static void free_followed(rmi_vfs *vfs, rmi_followed *followed)
{
    rmi_free(&vfs->allocator, followed, sizeof *followed + strlen(followed->name) + 1);
}

/* Needs the table's lock. */
static rmi_followed *add_followed(rmi_vfs *vfs, const char *name, rmi_origin origin)
{
    size_t size = strlen(name) + 1;
    rmi_followed *followed = rmi_alloc_zeroed(&vfs->allocator, 1, sizeof *followed + size);
    if (!followed)
        return NULL;
    followed->origin = origin;
    memcpy(followed->name, name, size);
    if (rmi_map_put(&vfs->allocator, &vfs->followed, id_of_followed(name), followed))
        return followed;
    free_followed(vfs, followed);
    return NULL;
}

rmi_followed *rmi_follow(rmi_vfs *vfs, const char *name, rmi_origin origin)
{
    rmi_lock(&vfs->lock);
    rmi_followed *followed = rmi_map_get(&vfs->followed, id_of_followed(name));
    if (!followed)
        followed = add_followed(vfs, name, origin);
    if (followed)
        followed->users++;
    rmi_unlock(&vfs->lock);
    return followed;
}

rmi_followed *rmi_followed_acquire(rmi_vfs *vfs, const char *name)
{
    rmi_lock(&vfs->lock);
    rmi_followed *followed = vfs->followed.count ? rmi_map_get(&vfs->followed, id_of_followed(name)) : NULL;
    if (followed)
        followed->users++;
    rmi_unlock(&vfs->lock);
    return followed;
}

void rmi_unfollow(rmi_vfs *vfs, rmi_followed *followed)
{
    if (!followed)
        return;
    rmi_lock(&vfs->lock);
    bool last = --followed->users == 0;
    if (last)
        rmi_map_remove(&vfs->followed, id_of_followed(followed->name));
    rmi_unlock(&vfs->lock);
    if (last)
        free_followed(vfs, followed);
}
