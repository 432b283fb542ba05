/* Writing a site: its files, and then its index. */
#include "pipeline/publish/publish.h"

#include "sources/repository/site_index.h"

#include <string.h>

/* Reads a file through, for its size and hash, and copies it to output unless that is NULL. */
static rm_result read_through(rmi_publication *publication, rmi_site_file *file, rmi_output *output)
{
    rm_stream *stream = rm_stream_open(publication->rm, file->source);
    if (!stream)
        return rm_last_result();
    file->size = rm_stream_size(stream);
    rm_result result = rmi_hash_stream(stream, output, file->sha256);
    rm_stream_close(stream);
    return result;
}

/* Hashes every file, and keeps one for each path. Nothing has been written if this fails. */
static rm_result merge_files(rmi_publication *publication)
{
    rmi_site_file *files = publication->files.items;
    size_t kept = 0;
    for (size_t i = 0; i < publication->files.count; i++) {
        const rmi_site_file *twin =
            kept > 0 && rmi_compare_folded(files[kept - 1].path, files[i].path) == 0 ? &files[kept - 1] : NULL;
        if (!twin || rmi_compare_folded(twin->source, files[i].source) != 0) {
            rm_result result = read_through(publication, &files[i], NULL);
            if (result != RM_OK)
                return result;
            if (twin && strcmp(twin->sha256, files[i].sha256) != 0)
                return rm_fail(RM_ERR_AMBIGUOUS, "\"%s\" and \"%s\" differ, but would both be published as \"%s\"",
                               twin->source, files[i].source, twin->path);
        }
        rmi_site_file file = files[i];
        files[i] = (rmi_site_file){0};
        if (twin)
            rmi_site_file_free(&publication->allocator, &file);
        else
            files[kept++] = file;
    }
    publication->files.count = kept;
    return RM_OK;
}

static bool holds(const char *path, uint64_t size, const char *sha256)
{
    rmi_file file;
    rmi_file_status status;
    if (rmi_file_open(path, &file, &status) != RM_OK)
        return false;
    bool same = status.size == size && rmi_file_check_sha256(file, size, sha256) == RM_OK;
    rmi_file_close(file);
    return same;
}

static rm_result write_file(rmi_publication *publication, rmi_site_file *file)
{
    char path[RMI_PATH_SIZE];
    rm_result result = rmi_join_path(path, publication->site, file->path);
    if (result != RM_OK || holds(path, file->size, file->sha256))
        return result;
    result = rmi_make_folders_above(path);
    rmi_output output;
    if (result == RM_OK)
        result = rmi_output_open(&output, path);
    if (result != RM_OK)
        return result;
    return rmi_output_finish(&output, read_through(publication, file, &output));
}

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

static rm_result replace_index(const rmi_publication *publication, const rmi_text *text)
{
    char path[RMI_PATH_SIZE], sha256[RMI_SHA256_HEX];
    rm_result result = rmi_join_path(path, publication->site, RMI_INDEX_NAME);
    if (result == RM_OK)
        result = rmi_sha256_of(text->chars, text->length, sha256);
    if (result != RM_OK || holds(path, text->length, sha256))
        return result;
    rmi_file_status old;
    bool replaces = rmi_path_status(path, true, &old) == RM_OK;
    result = rmi_write_whole_file(path, text->chars, text->length);
    /* Servers make an ETag of the size and the time in whole seconds, and a new hash leaves the size as it was. */
    if (result == RM_OK && replaces)
        (void)rmi_touch_file(path, old.modified_ns + 1000000000);
    return result;
}

static rm_result write_index(const rmi_publication *publication, const rm_publish_desc *desc)
{
    const rm_allocator *allocator = &publication->allocator;
    size_t count = publication->files.count;
    RMI_ARRAY(rm_repository_file) entries = {0};
    if (!RMI_RESERVE(allocator, &entries, count))
        return RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        entries.items[i] = describe(&publication->files.items[i]);

    rmi_text text = rmi_text_growing(allocator);
    rmi_site_index_write(entries.items, count, &text);
    rm_result result;
    if (text.cut)
        result = rm_fail(RM_ERR_NO_MEMORY, "no memory for the index");
    else if (text.length > RMI_INDEX_LIMIT)
        result = rm_fail(RM_ERR_LIMIT, "the index would exceed %u bytes; split the site", RMI_INDEX_LIMIT);
    else
        result = replace_index(publication, &text);
    for (size_t i = 0; result == RM_OK && desc->on_file && i < count; i++)
        desc->on_file(&entries.items[i], desc->user);
    rmi_text_free(&text);
    RMI_ARRAY_FREE(allocator, &entries);
    return result;
}

static rm_result open_folders(rmi_publication *publication, const char *folder, const char *site)
{
    char source[RMI_PATH_SIZE];
    if (!rm_mount_dir(publication->rm, folder, NULL).bits || rmi_real_path(folder, source) != RM_OK ||
        rmi_make_folders(site) != RM_OK || rmi_real_path(site, publication->site) != RM_OK)
        return rm_last_result();
    size_t length = strlen(source);
    if (strncmp(publication->site, source, length) == 0 && publication->site[length] == '/')
        return rmi_join_path(publication->excluded, publication->site + length + 1, "");
    return RM_OK;
}

rm_result rm_publish(const char *folder, const char *site, const rm_publish_desc *desc)
{
    if (!folder || !*folder || !site || !*site)
        return rm_fail(RM_ERR_ARGUMENT, "rm_publish needs a folder and a site");
    const rm_publish_desc defaults = {0};
    desc = desc ? desc : &defaults;
    rmi_publication publication = {.dot_files = desc->dot_files};
    publication.rm = rm_create(&(rm_config){.allocator = desc->allocator, .log = desc->log, .user = desc->user});
    if (!publication.rm)
        return rm_last_result();
    publication.allocator = rm_get_allocator(publication.rm);

    rm_result result = open_folders(&publication, folder, site);
    if (result == RM_OK)
        result = rmi_publication_plan(&publication);
    if (result == RM_OK)
        result = merge_files(&publication);
    if (result == RM_OK)
        result = rmi_publication_respell(&publication);
    for (size_t i = 0; result == RM_OK && i < publication.files.count; i++)
        result = write_file(&publication, &publication.files.items[i]);
    if (result == RM_OK)
        result = write_index(&publication, desc);

    for (size_t i = 0; i < publication.files.count; i++)
        rmi_site_file_free(&publication.allocator, &publication.files.items[i]);
    RMI_ARRAY_FREE(&publication.allocator, &publication.files);
    rm_destroy(publication.rm);
    return result;
}
