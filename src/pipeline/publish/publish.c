/* rm_publish: locks the site, and runs the steps of publish.h. */
#include "pipeline/publish/publish.h"

#include "base/error.h"
#include "disk/lock.h"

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

static rm_result keep_waiting(void *publication)
{
    return rmi_publication_poll(publication);
}

static rm_result publish(rmi_publication *publication, const char *folder, const char *site)
{
    rmi_folder_lock lock = {.keep_waiting = keep_waiting, .user = publication};
    if (!rm_mount_dir(publication->rm, folder, &(rm_mount_desc){.trusted = publication->desc->trusted}).bits ||
        rmi_real_path(folder, publication->folder) != RM_OK || rmi_folder_take(&lock, site) != RM_OK)
        return rm_last_result();
    rm_result result = rmi_real_path(site, publication->site);
    if (result == RM_OK)
        result = rmi_publication_plan(publication);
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
