/* Mounts and lists an archive of either format, which its first bytes tell. */
#include "sources/archive/archive_source.h"

#include "base/error.h"
#include "sources/pack/pack_format.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A zip may start with anything, so any file that is not a pack is tried as a zip. */
static const rmi_archive_format *format_of(const rmi_archive_place *place, const char *label)
{
    rmi_file file;
    rmi_file_status status;
    if (rmi_archive_open_place(place, label, &file, &status) != RM_OK)
        return NULL;
    char magic[RMI_PACK_MAGIC_SIZE] = "";
    bool has_room = status.size >= sizeof magic && place->offset <= status.size - sizeof magic;
    rm_result result = has_room ? rmi_file_read(file, place->offset, magic, sizeof magic) : RM_OK;
    rmi_file_close(file);
    if (result != RM_OK) {
        rm_fail(result, "\"%s\": %s", label, rm_last_message());
        return NULL;
    }
    return memcmp(magic, RMI_PACK_MAGIC, sizeof magic) == 0 ? &rmi_pack_format : &rmi_zip_format;
}

rm_mount rm_mount_path(rm_manager *rm, const char *path, const rm_mount_desc *desc)
{
    if (!rm || !path) {
        rm_fail(RM_ERR_ARGUMENT, "rm_mount_path needs a manager and a path");
        return (rm_mount){0};
    }
    rmi_file_status status;
    rm_result result = rmi_path_status(path, true, &status);
    bool is_to_be_made = result == RM_ERR_NOT_FOUND && desc && desc->writable;
    if (is_to_be_made || (result == RM_OK && status.kind == RMI_FILE_FOLDER))
        return rm_mount_dir(rm, path, desc);
    if (result != RM_OK)
        return (rm_mount){0};
    const rmi_archive_format *format = format_of(&(rmi_archive_place){.path = path}, path);
    return format ? rmi_archive_mount_file(rm, format, path, 0, 0, desc) : (rm_mount){0};
}

rm_mount rm_mount_descriptor(rm_manager *rm, int descriptor, uint64_t offset, uint64_t size, const rm_mount_desc *desc)
{
    char label[64];
    (void)snprintf(label, sizeof label, "(descriptor %d at %" PRIu64 ")", descriptor, offset);
    rmi_archive_place place = {.descriptor = &descriptor, .offset = offset, .size = size, .map = desc && desc->map};
    const rmi_archive_format *format = NULL;
    if (!rm)
        rm_fail(RM_ERR_ARGUMENT, "rm_mount_descriptor needs a manager");
    else if (descriptor < 0)
        rm_fail(RM_ERR_ARGUMENT, "%d is no descriptor; an Android asset has one only if it is stored uncompressed",
                descriptor);
    else if (desc && (desc->watch || desc->poll))
        rm_fail(RM_ERR_UNSUPPORTED, "archive \"%s\": only one that is mounted by its path can be watched", label);
    else
        format = format_of(&place, label);
    return format ? rmi_archive_mount(rm, format, &place, label, desc) : (rm_mount){0};
}

static rm_result examine(rmi_archive *archive, uint32_t number, bool verify, rm_archive_entry *entry)
{
    const rmi_archive_format *format = archive->format;
    rmi_archive_file *file;
    rm_result result = rmi_archive_file_open(archive, number, entry, &file);
    if (result != RM_OK)
        return result;
    if (verify)
        result = format->verify ? format->verify(file) : rmi_archive_read_through(file, NULL, NULL);
    rmi_archive_file_close(file);
    if (result != RM_OK)
        return result;

    /* A file is of no use unless its name leads to it. */
    uint32_t found;
    result = format->find(archive, entry->name, &found);
    if (result == RM_ERR_NOT_FOUND || (result == RM_OK && found != number))
        return rm_fail(RM_ERR_CORRUPT, "the index is damaged: it does not lead to this entry");
    return result;
}

static rm_result visit_entries(rmi_archive *archive, bool verify,
                               bool (*visit)(const rm_archive_entry *entry, void *user), void *user)
{
    for (uint32_t number = 0; number < archive->entry_count; number++) {
        rm_archive_entry entry;
        if (!rmi_archive_entry(archive, number, &entry))
            continue;
        rm_result result = examine(archive, number, verify, &entry);
        if (result == RM_ERR_NO_MEMORY)
            return result;
        char message[RMI_MESSAGE_SIZE]; /* a copy, since visit may call the library */
        (void)snprintf(message, sizeof message, "%s", result == RM_OK ? "" : rm_last_message());
        entry.result = result;
        entry.message = message;
        if (!visit(&entry, user))
            break;
    }
    return RM_OK;
}

rm_result rm_list_archive_ex(rm_manager *rm, const char *path, const rm_archive_list_desc *desc,
                             bool (*visit)(const rm_archive_entry *entry, void *user), void *user)
{
    if (!rm || !path || !visit)
        return rm_fail(RM_ERR_ARGUMENT, "listing or verifying an archive needs a manager, a path and a visitor");
    rmi_archive_place place = {.path = path, .encoding = desc ? desc->encoding : NULL};
    const rmi_archive_format *format = format_of(&place, path);
    if (!format)
        return rm_last_result();
    rmi_archive *archive;
    rm_result result = rmi_archive_open(rm, format, &place, path, &archive);
    if (result != RM_OK)
        return result;
    result = visit_entries(archive, desc && desc->verify, visit, user);
    rmi_archive_release(archive);
    return result;
}

rm_result rm_list_archive(rm_manager *rm, const char *path, bool (*visit)(const rm_archive_entry *entry, void *user),
                          void *user)
{
    return rm_list_archive_ex(rm, path, NULL, visit, user);
}

rm_result rm_verify_archive(rm_manager *rm, const char *path, bool (*visit)(const rm_archive_entry *entry, void *user),
                            void *user)
{
    return rm_list_archive_ex(rm, path, &(rm_archive_list_desc){.verify = true}, visit, user);
}
