/* Writes a new manifest into its place, with copies of its files. */
#include <resmgr/catalog.h>
#include <resmgr/type.h>

#include "disk/paths.h"
#include "types/manifest/manifest.h"

#include <string.h>

typedef struct creator {
    rm_manager *rm;
    const rm_manifest_desc *desc;
    char place[RMI_NAME_SIZE];
    rmi_staging staging;
    rmi_text text;
} creator;

static const char *file_name_of(const char *path)
{
    return path + rmi_folder_length(path);
}

/* A file's name up to its first dot, or all of it where that would be empty or another file's too. */
static size_t id_length(const rm_manifest_desc *desc, size_t index)
{
    const char *name = file_name_of(desc->files[index]);
    size_t length = strcspn(name, ".");
    for (size_t i = 0; i < desc->file_count && length > 0; i++) {
        const char *other = file_name_of(desc->files[i]);
        if (i != index && strcspn(other, ".") == length && rmi_compare_folded_n(other, name, length) == 0)
            length = 0;
    }
    return length > 0 ? length : strlen(name);
}

static rm_result write_tag(creator *c, size_t index, rm_bytes bytes)
{
    const char *name = file_name_of(c->desc->files[index]);
    char id[RMI_NAME_SIZE], source[RMI_NAME_SIZE + 2], sha256[RMI_SHA256_HEX];
    snprintf(id, sizeof id, "%.*s", (int)id_length(c->desc, index), name);
    snprintf(source, sizeof source, "./%s", name);
    rm_type type = rm_type_for_name(c->rm, name);

    rmi_text_printf(&c->text, "    <File");
    if (rmi_manifest_write_attribute(&c->text, "id", id) ||
        (type && rmi_manifest_write_attribute(&c->text, "type", rm_type_name(c->rm, type))) ||
        rmi_manifest_write_attribute(&c->text, "src", source) ||
        (c->desc->sha256 &&
         (rmi_sha256_of(bytes.data, bytes.size, sha256) || rmi_manifest_write_attribute(&c->text, "sha256", sha256))))
        return rm_last_result();
    rmi_text_printf(&c->text, "/>\n");
    return RM_OK;
}

static rm_result add_file(creator *c, size_t index)
{
    const char *path = c->desc->files[index];
    char joined[RMI_NAME_SIZE + RMI_PATH_SIZE], name[RMI_NAME_SIZE], *data;
    size_t size;
    snprintf(joined, sizeof joined, "%.*s%s", (int)rmi_folder_length(c->place), c->place, file_name_of(path));
    if (rm_normalize_name(joined, name) != RM_OK ||
        rmi_read_whole_file(&c->staging.allocator, path, rm_get_limits(c->rm).file_bytes, &data, &size) != RM_OK)
        return rm_last_result();
    rm_result result = rmi_compare_folded(name, c->place) == 0
                           ? rm_fail(RM_ERR_EXISTS, "\"%s\" has the name of the new manifest", path)
                           : write_tag(c, index, (rm_bytes){data, size});
    if (result == RM_OK)
        result = rmi_staging_add(&c->staging, name, (rmi_content){.bytes = {data, size}}, false);
    rmi_free(&c->staging.allocator, data, size + 1);
    return result;
}

/* What is written must read back as itself: that refuses two files of one name, and blanks around a field. */
static rm_result read_back(const creator *c)
{
    rm_xml_desc desc = {.name = c->place, .allocator = c->staging.allocator, .limits = rm_get_limits(c->rm)};
    const rm_manifest *manifest = rm_manifest_parse((rm_bytes){c->text.chars, c->text.length}, &desc);
    if (!manifest)
        return rm_last_result();
    bool same = strcmp(manifest->place, c->place) == 0;
    rm_manifest_free(manifest);
    return same ? RM_OK : rm_fail(RM_ERR_NAME, "a field of \"%s\" starts or ends with a blank", c->place);
}

static rm_result create(creator *c)
{
    char path[RMI_PATH_SIZE];
    bool exists;
    if (rm_manifest_place(&c->desc->metadata, c->place) || rmi_manifest_write_start(&c->text, &c->desc->metadata) ||
        rmi_folder_locate(c->staging.folder, c->place, path, &exists))
        return rm_last_result();
    if (exists)
        return rm_fail(RM_ERR_EXISTS, "\"%s\" is there already; choose another name or version", path);
    rmi_text_printf(&c->text, "  <Files>\n");
    for (size_t i = 0; i < c->desc->file_count; i++)
        if (add_file(c, i) != RM_OK)
            return rm_last_result();
    rmi_text_printf(&c->text, "  </Files>\n</Resource>\n");
    if (rmi_text_result(&c->text) || read_back(c) ||
        rmi_staging_add(&c->staging, c->place, (rmi_content){.bytes = {c->text.chars, c->text.length}}, false))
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
    creator c = {.rm = rm, .desc = desc, .staging = rmi_staging_start(rm, folder)};
    c.text = rmi_text_growing(&c.staging.allocator);
    rmi_folder_lock lock = {0};
    rm_result result = rmi_folder_take(&lock, folder);
    if (result == RM_OK)
        result = create(&c);
    if (result == RM_OK && place)
        memcpy(place, c.place, strlen(c.place) + 1);
    rmi_text_free(&c.text);
    rmi_staging_end(&c.staging);
    rmi_folder_let_go(&lock);
    return result;
}
