/* The type "manifest" and its loaders, which declare a manifest's files as dependencies. */
#include "common/builtin.h"
#include "types/manifest/manifest.h"

#include <resmgr/type.h>

#include <string.h>

/* A file with a sha256 is requested under this mimetype. That selects load_checked, which hashes the file and then
 * becomes an alias of the plain resource. So one check serves eager, optional and lazy files, and runs on reloads. */
#define CHECKED_MIMETYPE "application/x-resmgr-checked"
#define SHA256_PARAM "rm.checked.sha256"
#define MIMETYPE_PARAM "rm.checked.mimetype"

/* ---- Requests ---- */

typedef struct file_request {
    rm_request request;
    char params[RMI_NAME_SIZE];
} file_request;

static rm_type choose_type(rm_manager *rm, const rm_manifest_file *file)
{
    rm_type type = *file->type ? rm_find_type(rm, file->type) : 0;
    if (!type && file->tag == RM_TAG_RESOURCE_REF)
        type = rm_find_type(rm, "manifest");
    /* A host may load images as a type of its own, which then claims their extensions. */
    if (!type && *file->path && (file->tag == RM_TAG_GRAPHIC || !*file->type))
        type = rm_type_for_name(rm, file->path);
    if (type)
        return type;
    if (file->tag == RM_TAG_RESOURCE_REF)
        rm_xml_fail(file->element, RM_ERR_NO_LOADER, "register the type \"%s\", or call rm_register_manifest",
                    file->type);
    else if (*file->type)
        rm_xml_fail(file->element, RM_ERR_NO_LOADER, "the type \"%s\" of \"%s\" is not registered", file->type,
                    file->name);
    else
        rm_xml_fail(file->element, RM_ERR_NO_LOADER,
                    "\"%s\" needs a type: its extension belongs to no registered type, or to several", file->name);
    return 0;
}

/* type may be the 0 of a failed choose_type, whose error is then passed on. */
static rm_result make_request(rm_manager *rm, const rm_manifest_file *file, rm_type type, const char *params,
                              file_request *out)
{
    out->request = (rm_request){.type = type, .name = file->name, .params = params, .mimetype = file->mimetype};
    if (!type)
        return RM_ERR_NO_LOADER;
    if (!*file->sha256)
        return RM_OK;
    if (!rmi_is_builtin(rm, rm_find_type(rm, "manifest")))
        return rm_xml_fail(file->element, RM_ERR_NO_LOADER, "call rm_register_manifest, so that a sha256 is checked");
    rmi_text text = rmi_text_fixed(out->params, sizeof out->params);
    rmi_text_printf(&text, SHA256_PARAM "=%s;" MIMETYPE_PARAM "=%s;%s", file->sha256, file->mimetype, params);
    out->request.params = out->params;
    out->request.mimetype = CHECKED_MIMETYPE;
    return text.cut ? rm_xml_fail(file->element, RM_ERR_LIMIT, "the mimetype and params are too long") : RM_OK;
}

static rm_handle acquire_file(rm_manager *rm, const rm_manifest *manifest, const char *id, bool async)
{
    if (!rm) {
        rm_fail(RM_ERR_ARGUMENT, "the manager is NULL");
        return (rm_handle){0};
    }
    const rm_manifest_file *file = rm_manifest_find(manifest, id);
    file_request wanted;
    if (!file || make_request(rm, file, choose_type(rm, file), "", &wanted) != RM_OK)
        return (rm_handle){0};
    wanted.request.async = async;
    return rm_acquire_ex(rm, &wanted.request);
}

rm_handle rm_manifest_acquire(rm_manager *rm, const rm_manifest *manifest, const char *id)
{
    return acquire_file(rm, manifest, id, false);
}

rm_handle rm_manifest_acquire_async(rm_manager *rm, const rm_manifest *manifest, const char *id)
{
    return acquire_file(rm, manifest, id, true);
}

rm_handle rm_manifest_handle(const rm_manifest *manifest, const char *id)
{
    const rm_manifest_file *file = rm_manifest_find(manifest, id);
    if (file && rm_handle_is_null(file->handle))
        rm_fail(RM_ERR_NOT_FOUND, "\"%s\" was not loaded with \"%s\"; use rm_manifest_acquire or rm_manifest_open", id,
                manifest->place);
    return file ? file->handle : (rm_handle){0};
}

/* ---- Loaders ---- */

static void note_if_misplaced(rm_load *load, const rm_manifest *manifest)
{
    const char *name = rm_load_name(load);
    if (rmi_compare_folded(name, manifest->place) != 0)
        rm_log(rm_load_manager(load), RM_LOG_INFO, "\"%s\" is not in its place, which is \"%s\"", name,
               manifest->place);
}

static rm_result depend_on(rm_load *load, rm_manifest_file *file)
{
    rm_manager *rm = rm_load_manager(load);
    file_request wanted;
    if (make_request(rm, file, choose_type(rm, file), "", &wanted) == RM_OK)
        file->handle = rm_load_depend_ex(load, &wanted.request, file->optional ? RM_DEPEND_OPTIONAL : RM_DEPEND_HARD);
    if (!rm_handle_is_null(file->handle))
        return RM_OK;
    if (!file->optional || rm_last_result() == RM_ERR_NO_MEMORY)
        return rm_last_result();
    rm_log(rm, RM_LOG_DEBUG, "\"%s\" is loaded without an optional file: %s", rm_load_name(load), rm_last_message());
    return RM_OK;
}

const rm_manifest *rm_load_manifest(rm_load *load)
{
    const rm_xml *root = rm_load_xml(load);
    if (!root)
        return NULL;
    rm_allocator scratch = rm_get_allocator(rm_load_manager(load));
    const rm_manifest *manifest = rmi_manifest_read(root, rm_load_name(load), false, &scratch);
    if (!manifest)
        return NULL;
    note_if_misplaced(load, manifest);
    rm_manifest_file *files = (rm_manifest_file *)manifest->files;
    for (size_t i = 0; i < manifest->file_count; i++)
        if (files[i].mode == RM_FILE_EAGER && depend_on(load, &files[i]) != RM_OK)
            return NULL;
    return manifest;
}

static rm_result load_manifest(rm_load *load, void *user)
{
    (void)user;
    const rm_manifest *manifest = rm_load_manifest(load);
    if (!manifest)
        return rm_last_result();
    rm_load_set_data(load, (void *)manifest, 0);
    return RM_OK;
}

static rm_result become_alias_of(rm_load *load, const rm_request *request)
{
    rm_handle target = rm_load_depend_ex(load, request, RM_DEPEND_HARD);
    return rm_handle_is_null(target) ? rm_last_result() : rm_load_alias(load, target);
}

/* The first <File> of the load's type, or else the first <ResourceRef>. */
static const rm_manifest_file *find_wrapped(rm_load *load, const rm_manifest *manifest)
{
    rm_manager *rm = rm_load_manager(load);
    const char *type = rm_type_name(rm, rm_load_type(load));
    const rm_manifest_file *found = NULL;
    for (const rm_xml *list = rm_xml_child(manifest->root, "Files"); list; list = rm_xml_next(list, "Files")) {
        for (const rm_xml *element = list->first_child; element; element = element->next) {
            const rm_manifest_file *file = rm_manifest_file_of(element);
            if (!file ||
                (*file->type ? rmi_compare_folded(file->type, type) != 0 : choose_type(rm, file) != rm_load_type(load)))
                continue;
            if (file->tag == RM_TAG_FILE)
                return file;
            found = found ? found : file;
        }
    }
    if (!found)
        rm_fail(RM_ERR_NO_LOADER, "no loader of this type reads XML, and the manifest has no <File type=\"%s\">", type);
    return found;
}

/* Loads a manifest that is acquired as a type with no loader for XML, as an alias of the file that it wraps. */
static rm_result load_wrapper(rm_load *load, void *user)
{
    (void)user;
    rm_manager *rm = rm_load_manager(load);
    rm_bytes bytes = rmi_load_xml_bytes(load);
    rm_xml_desc desc = {.allocator = rm_get_allocator(rm), .limits = rm_get_limits(rm)};
    const rm_manifest *manifest = bytes.data ? rmi_manifest_parse(bytes, &desc, rm_load_name(load), false) : NULL;
    if (!manifest)
        return rm_last_result();
    note_if_misplaced(load, manifest);

    const rm_manifest_file *file = find_wrapped(load, manifest);
    file_request wanted;
    rm_result result =
        file ? make_request(rm, file, rm_load_type(load), rm_load_params(load), &wanted) : RM_ERR_NO_LOADER;
    if (result == RM_OK)
        result = become_alias_of(load, &wanted.request);
    rm_manifest_free(manifest);
    return result;
}

/* The load's params without the two that are meant for load_checked. */
static void params_to_pass_on(rm_load *load, char out[RMI_NAME_SIZE])
{
    static const char ours[] = "rm.checked.";
    rmi_text text = rmi_text_fixed(out, RMI_NAME_SIZE);
    for (const char *item = rm_load_params(load); *item;) {
        size_t length = strcspn(item, ";");
        length += item[length] == ';';
        if (strncmp(item, ours, sizeof ours - 1) != 0)
            rmi_text_append(&text, item, length);
        item += length;
    }
}

static rm_result load_checked(rm_load *load, void *user)
{
    (void)user;
    const char *sha256 = rm_load_param(load, SHA256_PARAM);
    if (!sha256)
        return rm_load_fail(load, RM_ERR_NO_LOADER, "no loader of this type reads the file");
    rm_stream *stream = rm_load_stream(load);
    if (!stream || rmi_stream_check(stream, sha256) != RM_OK)
        return rm_last_result();
    char params[RMI_NAME_SIZE];
    params_to_pass_on(load, params);
    rm_request plain = {.type = rm_load_type(load),
                        .name = rm_load_name(load),
                        .params = params,
                        .mimetype = rm_load_param(load, MIMETYPE_PARAM)};
    return become_alias_of(load, &plain);
}

/* ---- Registering ---- */

static rm_type find_or_register(rm_manager *rm, const char *name)
{
    rm_type type = rm_register_type(rm, &(rm_type_desc){.name = name});
    return !type && rm_last_result() == RM_ERR_EXISTS ? rm_find_type(rm, name) : type;
}

/* Registers a loader with the extension, so that globs and tools know the type's files, and again without it, so that
 * a file may have any name. */
static rm_result register_twice(rm_manager *rm, rm_loader_desc loader, const char *extension)
{
    rm_result result = rm_register_loader(rm, &loader);
    loader.extensions = extension;
    return result == RM_OK ? rm_register_loader(rm, &loader) : result;
}

static rm_result register_manifest_loaders(rm_manager *rm, rm_type type)
{
    /* The checking loader has an extension only so that it doesn't become any type's default loader. */
    rm_loader_desc wrapper = {.type = RM_ANY_TYPE, .extensions = "xml", .load = load_wrapper, .stream = true};
    rm_loader_desc checked = {.type = RM_ANY_TYPE,
                              .mimetype = CHECKED_MIMETYPE,
                              .extensions = "rm-checked",
                              .load = load_checked,
                              .stream = true};
    if (register_twice(rm, (rm_loader_desc){.type = type, .load = load_manifest, .stream = true}, "xml") != RM_OK ||
        rm_register_loader(rm, &wrapper) != RM_OK)
        return rm_last_result();
    return rm_register_loader(rm, &checked);
}

rm_type rm_register_manifest(rm_manager *rm)
{
    if (rmi_xml_available() != RM_OK)
        return 0;
    return rmi_register_once(rm, &(rm_type_desc){.name = "manifest"}, register_manifest_loaders);
}

rm_type rm_register_xml_type(rm_manager *rm, const char *name, rm_result (*load)(rm_load *load, void *user), void *user)
{
    if (!name || !load) {
        rm_fail(RM_ERR_ARGUMENT, "rm_register_xml_type needs a name and a load function");
        return 0;
    }
    rm_type type = rm_register_manifest(rm) ? find_or_register(rm, name) : 0;
    char extension[RMI_NAME_SIZE];
    snprintf(extension, sizeof extension, "%s.xml", name);
    rm_loader_desc loader = {.type = type, .load = load, .user = user, .stream = true};
    return type && register_twice(rm, loader, extension) == RM_OK ? type : 0;
}
