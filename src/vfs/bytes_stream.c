/* A stream over bytes in memory. It is the only file of a mount that is never put in the table. */
#include "vfs/bytes_stream.h"
#include "vfs/stream.h"

#include <string.h>

typedef struct lender {
    rmi_lent_bytes lent;
    const rm_allocator *allocator;
} lender;

static rm_result find_nothing(const char *name, rm_file_info *info, void *user)
{
    (void)name, (void)info, (void)user;
    return RM_ERR_NOT_FOUND;
}

static rm_result open_nothing(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    (void)file;
    return find_nothing(request->name, info, user);
}

static rm_result list_nothing(const char *folder, rmi_visit_file *visit, void *context, void *user)
{
    (void)folder, (void)visit, (void)context, (void)user;
    return RM_OK;
}

static rm_result read_bytes(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    memcpy(buffer, (const char *)((const lender *)file)->lent.bytes.data + offset, size);
    return RM_OK;
}

static rm_result view_bytes(void *file, const void **data, void *user)
{
    (void)user;
    *data = ((const lender *)file)->lent.bytes.data;
    return RM_OK;
}

static void give_back(void *user)
{
    lender *from = user;
    from->lent.give_back(from->lent.user);
    RMI_DELETE(from->allocator, from);
}

rm_stream *rmi_vfs_open_bytes(rmi_vfs *vfs, const char *name, rmi_lent_bytes lent)
{
    lender *from = RMI_NEW(&vfs->allocator, lender);
    if (!from) {
        lent.give_back(lent.user);
        return NULL;
    }
    *from = (lender){lent, &vfs->allocator};
    rm_source_desc source = {.label = "embedded bytes",
                             .find = find_nothing,
                             .open = open_nothing,
                             .read = read_bytes,
                             .view = view_bytes,
                             .list = list_nothing,
                             .destroy = give_back,
                             .user = from};
    rmi_mount *mount = rmi_mount_create(&vfs->allocator, &source, NULL, &(rm_mount_desc){.trusted = lent.trusted});
    if (!mount)
        return NULL;
    rm_stream *stream = rmi_stream_create(vfs, mount, name);
    if (stream) {
        stream->file = from;
        stream->info.size = lent.bytes.size;
    }
    rmi_mount_release(mount);
    return stream;
}
