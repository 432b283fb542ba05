/* rm_mount_cooked: a source that cooks a folder's files as they are opened.
 *
 * Only open and stat cook. find and list may run on the main thread, so they answer from what is known: a file's stamp
 * is made of its source's stamp, its rule, and a count of the changes that the watch has seen to its inputs. */
#include "base/error.h"
#include "base/os/read_ahead.h"
#include "base/text.h"
#include "common/private_manager.h"
#include "pipeline/cook/cooked_files.h"

#include <resmgr/source.h>
#include <resmgr/stream.h>

#include <string.h>

typedef struct open_cooked_file {
    rm_stream *stream; /* of a file that is not cooked; otherwise: */
    rmi_cooked_output output;
    uint64_t bytes_read;
    char path[]; /* of the former */
} open_cooked_file;

/* ---- The source ---- */

static rm_result find(const char *name, rm_file_info *info, void *user)
{
    rmi_cooked_mount *m = user;
    rmi_shared_rules *shared = rmi_cooked_acquire_rules(m);
    rmi_cooked_source file;
    uint64_t size = 0;
    const rmi_cooked_name *producer = rmi_name_table_producer(&m->names, name, &size);
    rm_result result = rmi_cooked_find_source(m, shared, name, &file);
    if (result == RM_OK && rmi_name_table_is_current(&m->names, file.entry, file.stamp) && producer != file.entry)
        result = RM_ERR_NOT_FOUND; /* its outputs all have other names */
    if (result == RM_ERR_NOT_FOUND && producer)
        result = rmi_cooked_find_source(m, shared, producer->name, &file);
    if (result == RM_OK && !file.rule.cooker && rmi_compare_folded(file.name, name) != 0)
        result = RM_ERR_NOT_FOUND;
    if (result == RM_OK)
        *info = (rm_file_info){
            .size = producer && file.rule.cooker ? size : file.size, .stamp = file.stamp, .modified = file.modified};
    rmi_cooked_release_rules(m, shared);
    return result;
}

static size_t size_of_mount(const char *path)
{
    return sizeof(open_cooked_file) + strlen(path) + 1;
}

/* Leaves the output as one stored run of bytes. */
static rm_result decompress(const rm_allocator *allocator, rmi_encoded *output)
{
    if (output->stored.count == output->size)
        return RM_OK;
    uint8_t *content = rmi_alloc(allocator, (size_t)output->size);
    rm_result result = content ? rmi_decode_chunks(output, content) : RM_ERR_NO_MEMORY;
    RMI_ARRAY_FREE(allocator, &output->stored);
    output->stored.items = content;
    output->stored.count = output->stored.capacity = content ? (size_t)output->size : 0;
    return result;
}

/* It takes over the stream, or else the output. */
static rm_result make_open_file(const rmi_cooked_source *file, rm_stream *stream, rmi_cooked_output *output,
                                rm_file_info *info, void **out)
{
    rmi_cooked_mount *m = file->mount;
    char path[RMI_PATH_SIZE] = "";
    rm_result result = stream             ? rmi_join_path(path, m->cooking.sources.folder, file->name)
                       : output->has_copy ? RM_OK
                                          : decompress(&m->allocator, &output->encoded);
    open_cooked_file *opened = result == RM_OK ? rmi_alloc(&m->allocator, size_of_mount(path)) : NULL;
    if (!opened) {
        rm_stream_close(stream);
        rmi_cooked_output_free(&m->allocator, output);
        return result == RM_OK ? RM_ERR_NO_MEMORY : result;
    }
    *opened = (open_cooked_file){stream, *output};
    memcpy(opened->path, path, strlen(path) + 1);
    *info = (rm_file_info){.size = stream ? rm_stream_size(stream) : output->encoded.size,
                           .stamp = file->stamp,
                           .modified = file->modified,
                           .path = stream ? opened->path : NULL,
                           .cooked = output->encoded.format};
    *out = opened;
    return RM_OK;
}

static rm_result open_name(const rm_file_request *request, rm_file_info *info, void **out, void *user)
{
    rmi_cooked_mount *m = user;
    rmi_shared_rules *shared = rmi_cooked_acquire_rules(m);
    rmi_cooked_source file;
    rm_stream *stream = NULL;
    rmi_cooked_output output = {0};
    rm_result result = rmi_cooked_find_source(m, shared, request->name, &file);
    if (result == RM_OK && file.rule.cooker)
        result = rmi_cooked_take_output(&file, request->name, &output);
    else if (result == RM_OK && !(stream = rm_stream_open(m->sources, file.name)))
        result = rm_last_result();
    if (result == RM_ERR_NOT_FOUND)
        result = rmi_cooked_find_output(m, shared, request->name, &file, &output);
    if (result == RM_OK)
        result = make_open_file(&file, stream, &output, info, out);
    rmi_cooked_release_rules(m, shared);
    return result;
}

static rm_result read_cooked_file(void *handle, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    open_cooked_file *file = handle;
    if (file->stream) {
        rm_result result = rm_stream_seek(file->stream, offset);
        return result == RM_OK ? rm_stream_read(file->stream, buffer, size, &size) : result;
    }
    if (file->output.has_copy)
        return rmi_file_read(file->output.copy, offset, buffer, size);
    file->bytes_read += size;
    if (size > 0)
        memcpy(buffer, file->output.encoded.stored.items + offset, size);
    return RM_OK;
}

static void close_cooked_file(void *handle, void *user)
{
    rmi_cooked_mount *m = user;
    open_cooked_file *file = handle;
    rm_stream_close(file->stream);
    if (file->bytes_read > 0 && file->bytes_read < file->output.encoded.size / 2) { /* the rest may be read later */
        rmi_kept_error error;
        rmi_keep_error(&error);
        rmi_streamed_add(&m->streamed, &file->output);
        rmi_restore_error(&error);
    }
    rmi_cooked_output_free(&m->allocator, &file->output);
    rmi_free(&m->allocator, file, size_of_mount(file->path));
}

/* Only for the files that are passed through. Which files a cooked one needs is not known before it is opened. */
static bool read_sources_ahead(const rm_file_range *ranges, size_t count, void *user)
{
    rmi_cooked_mount *m = user;
    rmi_shared_rules *shared = rmi_cooked_acquire_rules(m);
    bool was_needed = false;
    for (size_t i = 0; i < count; i++) {
        rmi_cooked_source file;
        if (rmi_cooked_find_source(m, shared, ranges[i].name, &file) != RM_OK || file.rule.cooker)
            continue;
        rm_stream *stream = rm_stream_open(m->sources, file.name);
        was_needed |= stream && rm_stream_read_ahead(stream, ranges[i].offset, ranges[i].size);
        rm_stream_close(stream);
    }
    rmi_cooked_release_rules(m, shared);
    return was_needed;
}

typedef struct cooked_listing {
    rmi_cooked_mount *mount;
    const rmi_rules *rules;
    bool (*visit)(const char *name, uint64_t size, void *context);
    void *context;
    bool stopped;
} cooked_listing;

/* A rule that fails is reported when the file is opened. */
static bool list_source(const rm_entry *entry, void *user)
{
    cooked_listing *l = user;
    rmi_rule rule;
    (void)rmi_rules_apply(l->rules, entry->name, &rule);
    if (rmi_cooked_is_hidden(l->mount, entry->name) || rule.skip)
        return true;
    bool known =
        rule.cooker && rmi_name_table_list_outputs(&l->mount->names, entry->name, l->visit, l->context, &l->stopped);
    if (!known)
        l->stopped = !l->visit(entry->name, entry->size, l->context);
    return !l->stopped;
}

static rm_result list(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context), void *context,
                      void *user)
{
    rmi_cooked_mount *m = user;
    rmi_shared_rules *shared = rmi_cooked_acquire_rules(m);
    char glob[RM_MAX_NAME + 3]; /* a host's cooker may emit into this folder from any other */
    (void)snprintf(glob, sizeof glob, "%s**", shared->rules.has_host_cooker ? "" : folder);
    rm_result result = rm_list(m->sources, glob, list_source, &(cooked_listing){m, &shared->rules, visit, context});
    rmi_cooked_release_rules(m, shared);
    return result;
}

typedef struct folder_search {
    char prefix[RM_MAX_NAME + 2];
    bool found;
} folder_search;

static bool is_outside_folder(const char *name, uint64_t size, void *context)
{
    (void)size;
    folder_search *search = context;
    search->found = rmi_starts_with(name, search->prefix);
    return !search->found;
}

/* Unlike find, this cooks, since rm_stat promises the size that a read gives. */
static rm_result stat_cooked_name(const char *name, rm_file_info *info, void *user)
{
    folder_search search = {.found = false};
    (void)snprintf(search.prefix, sizeof search.prefix, "%s/", name);
    rm_result result = find(name, info, user);
    if (result == RM_ERR_NOT_FOUND)
        result = list(search.prefix, is_outside_folder, &search, user);
    if (result != RM_OK || search.found) {
        info->is_folder = search.found;
        return result;
    }
    void *file = NULL;
    result = open_name(&(rm_file_request){.name = name}, info, &file, user);
    if (!file)
        return result;
    info->cooked = info->cooked ? "" : NULL; /* the strings go with the file */
    info->path = NULL;
    close_cooked_file(file, user);
    return RM_OK;
}

/* ---- Watching ---- */

typedef struct polling {
    rmi_cooked_mount *mount;
    const rm_source_poll *poll;
} polling;

static bool report_name(const char *name, uint64_t size, void *context)
{
    (void)size;
    const rm_source_poll *poll = ((const polling *)context)->poll;
    poll->report(&(rm_change){.kind = RM_CHANGE_FILE, .name = name}, poll->context);
    return true;
}

static void report_change(void *dependant, void *context)
{
    const polling *p = context;
    rmi_cooked_mount *m = p->mount;
    rmi_lock(&m->mutex);
    m->surveyed = false;
    m->changes++;
    rmi_unlock(&m->mutex);
    if (dependant != m) {
        rmi_cooked_name *entry = dependant;
        rmi_name_table_note_change(&m->names, entry);
        (void)report_name(entry->name, 0, context);
        (void)rmi_name_table_list_outputs(&m->names, entry->name, report_name, context, &(bool){false});
    } else if (rmi_cooked_load_rules(m) == RM_OK) {
        p->poll->report(&(rm_change){.kind = RM_CHANGE_ANY}, p->poll->context);
    } else {
        rm_log(m->sources, RM_LOG_ERROR, "the old rules stay in use: %s", rm_last_message());
    }
}

static uint32_t poll_inputs(const rm_source_poll *poll, void *user)
{
    rmi_cooked_mount *m = user;
    return rmi_input_watch_poll(&m->watch, report_change, &(polling){m, poll});
}

/* ---- Mounting ---- */

static void destroy_cooked_mount(void *user)
{
    rmi_cooked_mount *m = user;
    rm_allocator allocator = m->allocator;
    rmi_kept_error error;
    rmi_keep_error(&error);
    if (m->watches)
        rmi_input_watch_free(&m->watch);
    rmi_name_table_free(&m->names);
    rmi_streamed_free(&m->streamed, &allocator);
    rmi_cooked_release_rules(m, m->rules);
    rmi_cooking_close(&m->cooking);
    if (m->sources) /* a source is destroyed by whichever thread uses it last */
        (void)rm_set_main_thread(m->sources);
    rm_destroy(m->sources);
    rmi_cook_desc_free(&allocator, &m->desc);
    rmi_mutex_destroy(&m->mutex);
    RMI_DELETE(&allocator, m);
    rmi_restore_error(&error);
}

static rm_result start_cooked_mount(rmi_cooked_mount *m, rm_manager *rm, const char *folder, const rm_cook_desc *cook,
                                    rm_mount_desc desc)
{
    m->sources = rmi_private_manager(rm);
    if (!m->sources || rmi_cook_desc_copy_from(&m->allocator, cook, &m->desc) != RM_OK)
        return rm_last_result();
    rmi_cooking_desc cooking = {.rm = m->sources, .cook = &m->desc.desc, .folder = folder, .trusted = desc.trusted};
    cooking.folder_mount = rm_mount_dir(m->sources, folder, &(rm_mount_desc){.trusted = desc.trusted});
    if (!cooking.folder_mount.bits || rmi_cooking_open(&m->cooking, &cooking) != RM_OK)
        return rm_last_result();
    m->watches = desc.watch;
    if (m->watches) {
        m->watch.sources = &m->cooking.sources;
        rmi_mutex_init(&m->watch.mutex);
    }
    if (m->watches && cook->rules && rmi_input_watch_add(&m->watch, RMI_INPUT_DISK, m->desc.desc.rules, m) != RM_OK)
        return RM_ERR_NO_MEMORY;
    return rmi_cooked_load_rules(m);
}

rm_mount rm_mount_cooked(rm_manager *rm, const char *folder, const rm_cook_desc *cook, const rm_mount_desc *desc)
{
    if (!rm || !folder || !cook) {
        rm_fail(RM_ERR_ARGUMENT, "rm_mount_cooked needs a manager, a folder and an rm_cook_desc");
        return (rm_mount){0};
    }
    rm_allocator allocator = rm_get_allocator(rm);
    rmi_cooked_mount *m = RMI_NEW(&allocator, rmi_cooked_mount);
    if (!m)
        return (rm_mount){0};
    m->allocator = allocator;
    rmi_mutex_init(&m->mutex);
    rmi_name_table_init(&m->names, &allocator);
    m->streamed.cooking = &m->cooking;
    rmi_mutex_init(&m->streamed.mutex);
    if (start_cooked_mount(m, rm, folder, cook, desc ? *desc : (rm_mount_desc){0}) != RM_OK) {
        destroy_cooked_mount(m);
        return (rm_mount){0};
    }
    rm_source_desc source = {.label = folder,
                             .find = find,
                             .open = open_name,
                             .read = read_cooked_file,
                             .close = close_cooked_file,
                             .list = list,
                             .stat = stat_cooked_name,
                             .poll = m->watches ? poll_inputs : NULL,
                             .destroy = destroy_cooked_mount,
                             .user = m,
                             .read_ahead = rmi_can_read_files_ahead() ? read_sources_ahead : NULL};
    return rm_mount_source(rm, &source, desc);
}
