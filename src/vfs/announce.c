/* Telling the manager of files that the host has written, and of changes to the files that it streams. */
#include "vfs/announce.h"

#include "base/compose.h"
#include "base/error.h"
#include "vfs/followed.h"
#include "vfs/spellings.h"
#include "vfs/stream.h"

static void check(rmi_vfs *vfs, rmi_followed *followed, rm_mount written)
{
    rmi_kept_error error;
    rmi_keep_error(&error);
    rmi_origin now = rmi_vfs_find(vfs, followed->name);
    rmi_lock(&vfs->lock);
    bool changed = now.mount.bits != followed->origin.mount.bits || now.stamp != followed->origin.stamp ||
                   (written.bits && written.bits == now.mount.bits);
    followed->origin = now;
    rmi_unlock(&vfs->lock);
    if (changed && vfs->listener.streamed_file_changed)
        vfs->listener.streamed_file_changed(followed->name, vfs->listener.user);
    rmi_restore_error(&error);
}

void rmi_check_streamed(rmi_vfs *vfs, const char *name, rm_mount written)
{
    rmi_followed *followed = rmi_followed_acquire(vfs, name);
    if (followed)
        check(vfs, followed, written);
    rmi_unfollow(vfs, followed);
}

void rmi_vfs_check_all_streamed(rmi_vfs *vfs)
{
    /* Without memory, only some are checked. */
    RMI_ARRAY(rmi_followed *) all = {0};
    rmi_lock(&vfs->lock);
    for (size_t i = 0; vfs->followed.count > 0 && i < vfs->followed.capacity; i++) {
        rmi_followed *followed = vfs->followed.entries[i].value;
        if (followed && RMI_PUSH(&vfs->allocator, &all, followed))
            followed->users++;
    }
    rmi_unlock(&vfs->lock);
    for (size_t i = 0; i < all.count; i++) {
        check(vfs, all.items[i], (rm_mount){0});
        rmi_unfollow(vfs, all.items[i]);
    }
    RMI_ARRAY_FREE(&vfs->allocator, &all);
}

rm_result rmi_stream_follow(rm_stream *stream)
{
    rmi_vfs *vfs = stream->vfs;
    if (!vfs->listener.streamed_file_changed)
        return RM_OK;
    stream->followed = rmi_follow(vfs, stream->name, rmi_origin_of(stream->mount, &stream->info));
    if (!stream->followed)
        return RM_ERR_NO_MEMORY;
    /* This has a watched folder watch the name, and notices a change since the file was opened. */
    if (stream->mount->extras.watch)
        check(vfs, stream->followed, (rm_mount){0});
    return RM_OK;
}

void rmi_announce_write(rmi_vfs *vfs, rmi_mount *mount, const char *name)
{
    if (!rmi_is_ascii(name) || !rmi_is_ascii(mount->root))
        rmi_forget_spellings(mount);
    if (vfs->listener.file_written) {
        rmi_kept_error error;
        rmi_keep_error(&error);
        vfs->listener.file_written(name, mount->id, vfs->listener.user);
        rmi_restore_error(&error);
    }
    rmi_check_streamed(vfs, name, mount->id);
}

void rmi_vfs_set_listener(rmi_vfs *vfs, const rmi_vfs_listener *listener)
{
    vfs->listener = listener ? *listener : (rmi_vfs_listener){0};
}
