/* rm_publish: locks the site, and runs the steps of publish.h. */
#include "pipeline/publish/publish.h"

#include "base/error.h"
#include "base/os/thread.h"
#include "disk/lock.h"
#include "sources/repository/signing/pem_keys.h"

#include <string.h>

static rm_repository_file describe(const rmi_site_file *file)
{
    rm_repository_file entry = rmi_plain_file(file->path, file->size, file->sha256);
    entry.indexed = true;
    if (file->manifest) {
        entry.manifest = true;
        entry.metadata = file->manifest->metadata;
    }
    return entry;
}

/* The serial is the time, so that it still grows if the site is built afresh. If nothing has changed it stays, and then
 * so does the whole index. */
static rm_result sign(const rmi_publication *publication, rmi_text *index)
{
    char sha256[RMI_SHA256_HEX];
    if (rmi_sha256_of(index->chars, index->length, sha256) != RM_OK)
        return rm_last_result();
    uint64_t now_ms = (uint64_t)rmi_wall_ms(), serial = publication->old_serial;
    if (!publication->was_signed || strcmp(sha256, publication->old_body_sha256) != 0)
        serial = now_ms > serial ? now_ms : serial + 1;
    return rmi_index_sign(index, serial, &publication->key);
}

static rm_result write_site(rmi_publication *publication)
{
    const rm_allocator *allocator = &publication->allocator;
    const rm_publish_desc *desc = publication->desc;
    size_t count = publication->files.count;
    RMI_ARRAY(rm_repository_file) entries = {0};
    if (!RMI_RESERVE(allocator, &entries, count))
        return RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        entries.items[i] = describe(&publication->files.items[i]);

    rmi_text index = rmi_text_growing(allocator);
    rmi_site_index_write(entries.items, count, &index);
    rm_result result = rmi_text_result(&index);
    if (result == RM_OK && desc->private_key)
        result = sign(publication, &index);
    if (result == RM_OK && index.length > RMI_INDEX_LIMIT)
        result = rm_fail(RM_ERR_LIMIT, "the index would exceed %u bytes; split the site", RMI_INDEX_LIMIT);
    if (result == RM_OK)
        result = rmi_publication_commit(publication, &index);
    for (size_t i = 0; result == RM_OK && desc->on_file && i < count; i++)
        desc->on_file(&entries.items[i], desc->user);
    rmi_text_free(&index);
    RMI_ARRAY_FREE(allocator, &entries);
    return result;
}

static rm_result keep_key_private(const rmi_publication *publication, const char *pem)
{
    char sha256[RMI_SHA256_HEX];
    rm_result result = rmi_sha256_of(pem, strlen(pem), sha256);
    for (size_t i = 0; result == RM_OK && i < publication->files.count; i++)
        if (strcmp(publication->files.items[i].sha256, sha256) == 0)
            result =
                rm_fail(RM_ERR_NAME, "\"%s\" is the private key, and must not be published; move it out of the folder",
                        publication->files.items[i].source);
    return result;
}

static rm_result keep_waiting(void *publication)
{
    return rmi_publication_poll(publication);
}

static rm_result publish(rmi_publication *publication, const char *folder, const char *site)
{
    const char *pem = publication->desc->private_key;
    if (pem && rmi_private_key_parse(pem, &publication->key) != RM_OK)
        return rm_fail(rm_last_result(), "the key to sign with: %s", rm_last_message());
    rmi_folder_lock lock = {.keep_waiting = keep_waiting, .user = publication};
    if (!rm_mount_dir(publication->rm, folder, &(rm_mount_desc){.trusted = publication->desc->trusted}).bits ||
        rmi_real_path(folder, publication->folder) != RM_OK || rmi_folder_take(&lock, site) != RM_OK)
        return rm_last_result();
    rm_result result = rmi_real_path(site, publication->site);
    if (result == RM_OK)
        result = rmi_publication_plan(publication);
    if (result == RM_OK && pem)
        result = keep_key_private(publication, pem);
    if (result == RM_OK)
        result = rmi_publication_respell(publication);
    if (result == RM_OK)
        result = rmi_publication_compare(publication);
    if (result == RM_OK)
        result = write_site(publication);
    rmi_folder_let_go(&lock);
    return result;
}

/* It keeps the last error. */
static void free_publication(rmi_publication *publication)
{
    const rm_allocator *allocator = &publication->allocator;
    for (size_t i = 0; i < publication->files.count; i++)
        rmi_site_file_free(allocator, &publication->files.items[i]);
    RMI_ARRAY_FREE(allocator, &publication->files);
    RMI_ARRAY_FREE(allocator, &publication->known);
    RMI_ARRAY_FREE(allocator, &publication->withdrawn);
    rmi_site_index_free(allocator, &publication->old_index);
    rmi_free(allocator, publication->history_text, publication->history_size + 1);
    rmi_wipe(&publication->key, sizeof publication->key);
    rmi_kept_error error;
    rmi_keep_error(&error);
    rm_destroy(publication->rm);
    rmi_restore_error(&error);
}

rm_result rm_publish(const char *folder, const char *site, const rm_publish_desc *desc)
{
    if (!folder || !*folder || !site || !*site)
        return rm_fail(RM_ERR_ARGUMENT, "rm_publish needs a folder and a site");
    const rm_publish_desc defaults = {0};
    desc = desc ? desc : &defaults;
    rmi_publication publication = {.desc = desc, .log = {desc->log, desc->user}};
    publication.rm =
        rm_create(&(rm_config){.allocator = desc->allocator, .log = rmi_write_input_log, .user = &publication.log});
    if (!publication.rm)
        return rm_last_result();
    publication.allocator = rm_get_allocator(publication.rm);
    rm_result result = publish(&publication, folder, site);
    free_publication(&publication);
    return result;
}
