/* Writes a new manifest into its place, with copies of its files. */
#include "disk/lock.h"
#include "disk/portable.h"
#include "disk/staging.h"
#include "pipeline/catalog/progress.h"
#include "types/manifest/manifest.h"

#include <resmgr/catalog.h>
#include <resmgr/type.h>

#include <string.h>

typedef struct creator {
    rm_manager *rm;
    const rm_manifest_desc *desc;
    char place[RMI_NAME_SIZE];
    rmi_progress progress;
    rmi_folder folder;
    rmi_staging staging;
    rmi_map by_stem; /* the first of desc->files with each stem, or the creator itself if several have it */
    rmi_text text;
} creator;

static const char *file_name_of(const char *path)
{
    return path + rmi_folder_length(path);
}

/* A key for a file's stem, which is its name up to the first dot, in any letter case. */
static uint64_t stem_key(const char *path)
{
    uint64_t key = 0;
    for (const char *c = file_name_of(path); *c && *c != '.'; c++)
        key = rmi_mix(key + (unsigned char)rmi_lower(*c));
    return key;
}

/* Finds which stems are shared, and adds up the sizes. */
static rm_result survey_listed_files(creator *c)
{
    for (size_t i = 0; i < c->desc->file_count; i++) {
        const char *path = c->desc->files[i];
        uint64_t key = stem_key(path);
        void *value = rmi_map_get(&c->by_stem, key) ? (void *)c : (void *)path;
        rmi_file_status status;
        if (!rmi_map_put(&c->folder.allocator, &c->by_stem, key, value) ||
            rmi_path_status(path, true, &status) != RM_OK)
            return rm_last_result();
        c->progress.total += status.size;
    }
    return RM_OK;
}

/* A file's id is its stem, or its whole name if the stem is empty or shared. sha256 may be NULL. */
static rm_result write_tag(creator *c, const char *path, const char *sha256)
{
    const char *name = file_name_of(path);
    bool whole = *name == '.' || rmi_map_get(&c->by_stem, stem_key(path)) == c;
    char id[RMI_NAME_SIZE], source[RMI_NAME_SIZE + 2];
    snprintf(id, sizeof id, "%.*s", (int)strcspn(name, whole ? "" : "."), name);
    snprintf(source, sizeof source, "./%s", name);
    rm_type type = rm_type_for_name(c->rm, name);

    rmi_text_printf(&c->text, "    <File");
    if (rmi_manifest_write_attribute(&c->text, "id", id) ||
        (type && rmi_manifest_write_attribute(&c->text, "type", rm_type_name(c->rm, type))) ||
        rmi_manifest_write_attribute(&c->text, "src", source) ||
        (sha256 && rmi_manifest_write_attribute(&c->text, "sha256", sha256)))
        return rm_last_result();
    rmi_text_printf(&c->text, "/>\n");
    return RM_OK;
}

/* A name that only this system allows is fine for the author's own use, but no install will take it. */
static rm_result stage_content(creator *c, const char *name, rmi_content content)
{
    rm_result result = rmi_staging_add(&c->staging, name, content, false);
    if (result == RM_OK && rmi_check_portable_name(name) != RM_OK)
        rm_log(c->rm, RM_LOG_WARNING, "%s", rm_last_message());
    return result;
}

static rm_result add_manifest_file(creator *c, const char *path)
{
    char joined[RMI_NAME_SIZE + RMI_PATH_SIZE], name[RMI_NAME_SIZE], sha256[RMI_SHA256_HEX];
    snprintf(joined, sizeof joined, "%.*s%s", (int)rmi_folder_length(c->place), c->place, file_name_of(path));
    if (rm_normalize_name(joined, name) != RM_OK || rmi_progress_report(&c->progress) != RM_OK)
        return rm_last_result();
    if (rmi_compare_folded(name, c->place) == 0)
        return rm_fail(RM_ERR_EXISTS, "\"%s\" has the name of the new manifest", path);

    rmi_file file;
    rmi_file_status status;
    rm_result result = rmi_file_open(path, &file, &status);
    if (result != RM_OK)
        return result;
    rmi_watched_content watched;
    rmi_content content = rmi_watch_content(&watched, rmi_content_of_file(&file, status.size), &c->progress);
    result = stage_content(c, name, content);
    if (result == RM_OK && c->desc->sha256)
        result = rmi_content_sha256(content, sha256);
    rmi_file_close(file);
    return result == RM_OK ? write_tag(c, path, c->desc->sha256 ? sha256 : NULL) : result;
}

/* Parses what was written. That refuses two files of one name, and a field with spaces around it. */
static rm_result read_back(const creator *c, rm_bytes bytes)
{
    rm_xml_desc desc = {.name = c->place, .allocator = c->folder.allocator, .limits = rm_get_limits(c->rm)};
    const rm_manifest *manifest = rm_manifest_parse(bytes, &desc);
    if (!manifest)
        return rm_last_result();
    bool same = strcmp(manifest->place, c->place) == 0;
    rm_manifest_free(manifest);
    return same ? RM_OK : rm_fail(RM_ERR_NAME, "a field of \"%s\" starts or ends with a space", c->place);
}

/* The folder is locked. */
static rm_result create_manifest(creator *c)
{
    char path[RMI_PATH_SIZE];
    bool exists;
    if (rm_manifest_place(&c->desc->metadata, c->place) || rmi_manifest_write_start(&c->text, &c->desc->metadata) ||
        rmi_folder_locate(&c->folder, c->place, path, &exists))
        return rm_last_result();
    if (exists)
        return rm_fail(RM_ERR_EXISTS, "\"%s\" is there already; choose another name or version", path);

    rm_result result = survey_listed_files(c);
    rmi_text_printf(&c->text, "  <Files>\n");
    for (size_t i = 0; result == RM_OK && i < c->desc->file_count; i++)
        result = add_manifest_file(c, c->desc->files[i]);
    if (result != RM_OK)
        return result;
    rmi_text_printf(&c->text, "  </Files>\n</Resource>\n");

    rm_bytes bytes = {c->text.chars, c->text.length};
    if (rmi_text_result(&c->text) || read_back(c, bytes) || stage_content(c, c->place, rmi_content_of_bytes(&bytes)))
        return rm_last_result();
    return rmi_staging_commit(&c->staging);
}

rm_result rm_create_manifest(rm_manager *rm, const char *folder, const rm_manifest_desc *desc,
                             char place[RM_MAX_NAME + 1])
{
    if (!rm || !folder || !*folder || !desc)
        return rm_fail(RM_ERR_ARGUMENT, "rm_create_manifest needs a manager, a folder and a desc");
    for (size_t i = 0; i < desc->file_count; i++)
        if (!desc->files || !desc->files[i])
            return rm_fail(RM_ERR_ARGUMENT, "rm_create_manifest: file %zu is NULL", i);
    creator c = {.rm = rm,
                 .desc = desc,
                 .progress = {.callback = desc->progress, .user = desc->user},
                 .folder = {.allocator = rm_get_allocator(rm), .path = folder}};
    c.staging.folder = &c.folder;
    c.text = rmi_text_growing(&c.folder.allocator);

    rmi_folder_lock lock = {.keep_waiting = rmi_progress_report, .user = &c.progress};
    rm_result result = rmi_folder_take(&lock, folder);
    if (result == RM_OK)
        result = create_manifest(&c);
    rmi_staging_free(&c.staging);
    rmi_folder_let_go(&lock);

    if (result == RM_OK && place)
        memcpy(place, c.place, strlen(c.place) + 1);
    rmi_text_free(&c.text);
    rmi_map_free(&c.folder.allocator, &c.by_stem);
    rmi_folder_free(&c.folder);
    return result;
}
