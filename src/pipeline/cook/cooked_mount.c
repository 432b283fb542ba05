/* rm_mount_cooked: a source that cooks a folder's files as they are opened.
 *
 * Only open cooks. find and list may run on the main thread, so they answer from what is known: a file's stamp is made
 * of its source's stamp, its rule, and a count of the changes that the watch has seen to its inputs. */
#include "base/error.h"
#include "base/text.h"
#include "base/wrong_content.h"
#include "common/mounted.h"
#include "common/private_manager.h"
#include "pipeline/cook/cookers.h"
#include "pipeline/cook/cooking.h"
#include "pipeline/cook/name_table.h"
#include "pipeline/cook/watch.h"
#include "pipeline/inputs.h"

#include <resmgr/source.h>
#include <resmgr/stream.h>

#include <string.h>

/* Jobs go on using the old rules while new ones come in. */
typedef struct shared_rules {
    rmi_rules rules;
    size_t users;
} shared_rules;

typedef struct cooked_mount {
    rm_allocator allocator;
    rm_manager *sources; /* a private manager, with the folder mounted */
    rmi_cook_desc_copy desc;
    rmi_cooking cooking;
    bool watches;
    rmi_input_watch watch; /* a dependant is an rmi_cooked_name, or this mount for the rules */
    rmi_name_table names;

    rmi_mutex mutex; /* guards the rest */
    shared_rules *rules;
    uint64_t changes; /* that the watch has reported */
    bool surveyed;    /* every file that may have other outputs has been cooked, since the last change */
} cooked_mount;

typedef struct open_file {
    rm_stream *stream; /* of a file that is not cooked; otherwise: */
    rmi_encoded output;
    char path[]; /* of the former */
} open_file;

/* A file of the folder, and its rule. */
typedef struct source_file {
    cooked_mount *mount;
    char name[RM_MAX_NAME + 1];
    rmi_cooked_name *entry;
    const rmi_rules *rules;
    rmi_rule rule;
    uint64_t size, stamp;
} source_file;

/* ---- Rules ---- */

static shared_rules *acquire_rules(cooked_mount *m)
{
    rmi_lock(&m->mutex);
    shared_rules *shared = m->rules;
    shared->users++;
    rmi_unlock(&m->mutex);
    return shared;
}

static void release_rules(cooked_mount *m, shared_rules *shared)
{
    rmi_lock(&m->mutex);
    bool last = shared && --shared->users == 0;
    rmi_unlock(&m->mutex);
    if (last) {
        rmi_rules_free(&shared->rules);
        RMI_DELETE(&m->allocator, shared);
    }
}

static rm_result load_rules(cooked_mount *m)
{
    shared_rules *shared = RMI_NEW(&m->allocator, shared_rules);
    if (!shared)
        return RM_ERR_NO_MEMORY;
    shared->users = 1;
    rm_result result = rmi_rules_load(&shared->rules, &m->allocator, &m->desc.desc);
    if (result == RM_OK) {
        rmi_lock(&m->mutex);
        shared_rules *old = m->rules;
        m->rules = shared;
        rmi_unlock(&m->mutex);
        shared = old;
    }
    release_rules(m, shared);
    return result;
}

/* ---- The folder's files ---- */

static bool is_hidden(const cooked_mount *m, const char *name)
{
    return rmi_is_private_name(name) || rmi_cooking_is_cache_file(&m->cooking, name);
}

static rm_result watch_name(cooked_mount *m, const char *name, rmi_cooked_name **entry)
{
    *entry = rmi_name_table_add(&m->names, name);
    if (!*entry)
        return RM_ERR_NO_MEMORY;
    return m->watches ? rmi_input_watch_add(&m->watch, RMI_INPUT_MOUNTED, name, *entry) : RM_OK;
}

/* RM_ERR_NOT_FOUND also for a file that the rules skip. */
static rm_result find_source(cooked_mount *m, const shared_rules *shared, const char *name, source_file *file)
{
    file->mount = m;
    file->rules = &shared->rules;
    rmi_file_status status;
    rm_result result =
        is_hidden(m, name) ? RM_ERR_NOT_FOUND : rmi_locate_source(&m->cooking.sources, name, file->name, &status);
    if (result == RM_ERR_NOT_FOUND && m->watches) {
        /* It may have been made just before the watch began. */
        if (watch_name(m, name, &file->entry) != RM_OK)
            return RM_ERR_NO_MEMORY;
        result = is_hidden(m, name) ? result : rmi_locate_source(&m->cooking.sources, name, file->name, &status);
    }
    if (result == RM_OK)
        result = watch_name(m, file->name, &file->entry);
    if (result == RM_OK)
        result = rmi_rules_apply(file->rules, file->name, &file->rule);
    if (result != RM_OK)
        return result;
    file->size = status.size;
    file->stamp =
        rmi_mix(rmi_mix(status.stamp ^ rmi_rule_stamp(&file->rule)) + rmi_name_table_changes(&m->names, file->entry));
    return file->rule.skip ? RM_ERR_NOT_FOUND : RM_OK;
}

/* ---- Cooking ---- */

static void watch_input(rmi_input_kind kind, const char *name, void *user)
{
    const source_file *file = user;
    if (rmi_input_watch_add(&file->mount->watch, kind, name, file->entry) != RM_OK)
        rm_log(file->mount->sources, RM_LOG_WARNING, "%s", rm_last_message());
}

static rm_result cook_bytes(source_file *file, rm_bytes bytes, rmi_cook_result *out)
{
    cooked_mount *m = file->mount;
    rmi_compressor unused = {.allocator = m->allocator};
    rmi_cook_task task = {.name = file->name,
                          .bytes = bytes,
                          .rules = file->rules,
                          .rule = &file->rule,
                          .allocator = m->allocator,
                          .compressor = &unused,
                          .codec = RM_CODEC_STORE,
                          .any_codec = true,
                          .on_input = m->watches ? watch_input : NULL,
                          .user = file};
    rmi_cook_report report;
    rm_result result = rmi_cook_file(&m->cooking, &task, out, &report);
    if (result == RM_OK && report.input_changed) { /* perhaps before it was watched */
        rmi_cook_result_free(&m->allocator, out);
        result = rmi_cook_file(&m->cooking, &task, out, &report);
    }
    if (result == RM_OK && report.reason[0])
        rm_log(m->sources, RM_LOG_INFO, "cooked \"%s\" with %s: %s", file->name, file->rule.cooker->name,
               report.reason);
    return result == RM_OK ? RM_OK : rmi_blame_content(result, file->name, bytes);
}

/* Cooks a file, and takes its output of that name: RM_ERR_NOT_FOUND if there is none. */
static rm_result cook_for(source_file *file, const char *name, rmi_encoded *output)
{
    cooked_mount *m = file->mount;
    char *data;
    size_t size;
    rm_result result = rmi_read_mounted(m->sources, file->name, rm_get_limits(m->sources).file_bytes, &data, &size);
    if (result != RM_OK)
        return result;
    data[size] = '\0';
    rmi_cook_result cooked;
    result = cook_bytes(file, (rm_bytes){data, size}, &cooked);
    rmi_free(&m->allocator, data, size + 1);
    if (result != RM_OK) /* a missing include must not let a lower mount answer */
        return rm_fail(result == RM_ERR_NOT_FOUND ? RM_ERR_DEPENDENCY : result, "cannot cook \"%s\": %s", file->name,
                       rm_last_message());

    size_t found = SIZE_MAX;
    result = rmi_name_table_set_outputs(&m->names, file->entry, file->stamp, &cooked, name, &found);
    if (result == RM_OK && found < cooked.outputs.count) {
        *output = cooked.outputs.items[found];
        cooked.outputs.items[found] = (rmi_encoded){0};
    }
    rmi_cook_result_free(&m->allocator, &cooked);
    return result == RM_OK && found == SIZE_MAX ? RM_ERR_NOT_FOUND : result;
}

/* A search for the file that has an output of some other name. Only a host's cooker emits those. */
typedef struct survey {
    source_file *file;
    const shared_rules *shared;
    const char *name;
    rmi_encoded *output;
    bool namesakes; /* only files with the same name up to its first dot */
    rm_result result;
} survey;

static bool try_source(const rm_entry *entry, void *user)
{
    survey *s = user;
    cooked_mount *m = s->file->mount;
    size_t folder = rmi_folder_length(s->name), stem = folder + strcspn(s->name + folder, ".");
    bool namesake = rmi_compare_folded_n(entry->name, s->name, stem) == 0 && strchr(".", entry->name[stem]);
    const rmi_rule *rule = &s->file->rule;
    if ((s->namesakes && !namesake) || rmi_rules_apply(&s->shared->rules, entry->name, &s->file->rule) != RM_OK ||
        !rule->cooker || rmi_is_library_cooker(rule->cooker))
        return true;
    rm_result result = find_source(m, s->shared, entry->name, s->file);
    if (result == RM_OK)
        result = rmi_name_table_is_current(&m->names, s->file->entry, s->file->stamp)
                     ? RM_ERR_NOT_FOUND
                     : cook_for(s->file, s->name, s->output);
    /* A namesake that fails is the likely cause. Any other failure is reported when that file is loaded. */
    if (result == RM_OK || result == RM_ERR_NO_MEMORY || (s->namesakes && result != RM_ERR_NOT_FOUND))
        s->result = result;
    return s->result == RM_ERR_NOT_FOUND;
}

static rm_result cook_producer(cooked_mount *m, const shared_rules *shared, const char *name, source_file *file,
                               rmi_encoded *output)
{
    const rmi_cooked_name *producer = rmi_name_table_producer(&m->names, name, NULL);
    if (!producer || find_source(m, shared, producer->name, file) != RM_OK || !file->rule.cooker)
        return RM_ERR_NOT_FOUND;
    return cook_for(file, name, output);
}

static rm_result cook_unknown_output(cooked_mount *m, const shared_rules *shared, const char *name, source_file *file,
                                     rmi_encoded *output)
{
    rmi_lock(&m->mutex);
    bool surveyed = m->surveyed;
    uint64_t changes = m->changes;
    rmi_unlock(&m->mutex);
    if (surveyed || !shared->rules.has_host_cooker)
        return RM_ERR_NOT_FOUND;
    survey s = {file, shared, name, output, .namesakes = true, .result = RM_ERR_NOT_FOUND};
    rm_result result = rm_list(m->sources, NULL, try_source, &s);
    s.namesakes = false;
    if (result == RM_OK && s.result == RM_ERR_NOT_FOUND)
        result = rm_list(m->sources, NULL, try_source, &s);
    if (result != RM_OK || s.result != RM_ERR_NOT_FOUND)
        return result == RM_OK ? s.result : result;
    rmi_lock(&m->mutex);
    m->surveyed = changes == m->changes;
    rmi_unlock(&m->mutex);
    return cook_producer(m, shared, name, file, output); /* another thread may have cooked it meanwhile */
}

/* ---- The source ---- */

static rm_result find(const char *name, rm_file_info *info, void *user)
{
    cooked_mount *m = user;
    shared_rules *shared = acquire_rules(m);
    source_file file;
    uint64_t size = 0;
    const rmi_cooked_name *producer = rmi_name_table_producer(&m->names, name, &size);
    rm_result result = find_source(m, shared, name, &file);
    if (result == RM_OK && rmi_name_table_is_current(&m->names, file.entry, file.stamp) && producer != file.entry)
        result = RM_ERR_NOT_FOUND; /* its outputs all have other names */
    if (result == RM_ERR_NOT_FOUND && producer)
        result = find_source(m, shared, producer->name, &file);
    if (result == RM_OK && !file.rule.cooker && rmi_compare_folded(file.name, name) != 0)
        result = RM_ERR_NOT_FOUND;
    if (result == RM_OK)
        *info = (rm_file_info){.size = producer && file.rule.cooker ? size : file.size, .stamp = file.stamp};
    release_rules(m, shared);
    return result;
}

static size_t size_of(const char *path)
{
    return sizeof(open_file) + strlen(path) + 1;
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
static rm_result make_open_file(const source_file *file, rm_stream *stream, rmi_encoded *output, rm_file_info *info,
                                void **out)
{
    cooked_mount *m = file->mount;
    char path[RMI_PATH_SIZE] = "";
    rm_result result =
        stream ? rmi_join_path(path, m->cooking.sources.folder, file->name) : decompress(&m->allocator, output);
    open_file *opened = result == RM_OK ? rmi_alloc(&m->allocator, size_of(path)) : NULL;
    if (!opened) {
        rm_stream_close(stream);
        rmi_encoded_free(&m->allocator, output);
        return result == RM_OK ? RM_ERR_NO_MEMORY : result;
    }
    *opened = (open_file){stream, *output};
    memcpy(opened->path, path, strlen(path) + 1);
    *info = (rm_file_info){.size = stream ? rm_stream_size(stream) : output->size,
                           .stamp = file->stamp,
                           .path = stream ? opened->path : NULL,
                           .cooked = output->format};
    *out = opened;
    return RM_OK;
}

static rm_result open_name(const rm_file_request *request, rm_file_info *info, void **out, void *user)
{
    cooked_mount *m = user;
    shared_rules *shared = acquire_rules(m);
    source_file file;
    rm_stream *stream = NULL;
    rmi_encoded output = {0};
    rm_result result = find_source(m, shared, request->name, &file);
    if (result == RM_OK && file.rule.cooker)
        result = cook_for(&file, request->name, &output);
    else if (result == RM_OK && !(stream = rm_stream_open(m->sources, file.name)))
        result = rm_last_result();
    if (result == RM_ERR_NOT_FOUND)
        result = cook_producer(m, shared, request->name, &file, &output);
    if (result == RM_ERR_NOT_FOUND)
        result = cook_unknown_output(m, shared, request->name, &file, &output);
    if (result == RM_OK)
        result = make_open_file(&file, stream, &output, info, out);
    release_rules(m, shared);
    return result;
}

static rm_result read_at(void *handle, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    open_file *file = handle;
    if (file->stream) {
        rm_result result = rm_stream_seek(file->stream, offset);
        return result == RM_OK ? rm_stream_read(file->stream, buffer, size, &size) : result;
    }
    if (size > 0)
        memcpy(buffer, file->output.stored.items + offset, size);
    return RM_OK;
}

static void close_file(void *handle, void *user)
{
    cooked_mount *m = user;
    open_file *file = handle;
    rm_stream_close(file->stream);
    rmi_encoded_free(&m->allocator, &file->output);
    rmi_free(&m->allocator, file, size_of(file->path));
}

typedef struct listing {
    cooked_mount *mount;
    const rmi_rules *rules;
    bool (*visit)(const char *name, uint64_t size, void *context);
    void *context;
    bool stopped;
} listing;

/* A rule that fails is reported when the file is opened. */
static bool list_source(const rm_entry *entry, void *user)
{
    listing *l = user;
    rmi_rule rule;
    (void)rmi_rules_apply(l->rules, entry->name, &rule);
    if (is_hidden(l->mount, entry->name) || rule.skip)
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
    cooked_mount *m = user;
    shared_rules *shared = acquire_rules(m);
    char glob[RM_MAX_NAME + 3]; /* a host's cooker may emit into this folder from any other */
    (void)snprintf(glob, sizeof glob, "%s**", shared->rules.has_host_cooker ? "" : folder);
    rm_result result = rm_list(m->sources, glob, list_source, &(listing){m, &shared->rules, visit, context});
    release_rules(m, shared);
    return result;
}

/* ---- Watching ---- */

typedef struct polling {
    cooked_mount *mount;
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
    cooked_mount *m = p->mount;
    rmi_lock(&m->mutex);
    m->surveyed = false;
    m->changes++;
    rmi_unlock(&m->mutex);
    if (dependant != m) {
        rmi_cooked_name *entry = dependant;
        rmi_name_table_note_change(&m->names, entry);
        (void)report_name(entry->name, 0, context);
        (void)rmi_name_table_list_outputs(&m->names, entry->name, report_name, context, &(bool){false});
    } else if (load_rules(m) == RM_OK) {
        p->poll->report(&(rm_change){.kind = RM_CHANGE_ANY}, p->poll->context);
    } else {
        rm_log(m->sources, RM_LOG_ERROR, "the old rules stay in use: %s", rm_last_message());
    }
}

static uint32_t poll_inputs(const rm_source_poll *poll, void *user)
{
    cooked_mount *m = user;
    return rmi_input_watch_poll(&m->watch, report_change, &(polling){m, poll});
}

/* ---- Mounting ---- */

static void destroy(void *user)
{
    cooked_mount *m = user;
    rm_allocator allocator = m->allocator;
    rmi_kept_error error;
    rmi_keep_error(&error);
    if (m->watches)
        rmi_input_watch_free(&m->watch);
    rmi_name_table_free(&m->names);
    release_rules(m, m->rules);
    rmi_cooking_close(&m->cooking);
    if (m->sources) /* a source is destroyed by whichever thread uses it last */
        (void)rm_set_main_thread(m->sources);
    rm_destroy(m->sources);
    rmi_cook_desc_free(&allocator, &m->desc);
    rmi_mutex_destroy(&m->mutex);
    RMI_DELETE(&allocator, m);
    rmi_restore_error(&error);
}

static rm_result start(cooked_mount *m, rm_manager *rm, const char *folder, const rm_cook_desc *cook,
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
    return load_rules(m);
}

rm_mount rm_mount_cooked(rm_manager *rm, const char *folder, const rm_cook_desc *cook, const rm_mount_desc *desc)
{
    if (!rm || !folder || !cook) {
        rm_fail(RM_ERR_ARGUMENT, "rm_mount_cooked needs a manager, a folder and an rm_cook_desc");
        return (rm_mount){0};
    }
    rm_allocator allocator = rm_get_allocator(rm);
    cooked_mount *m = RMI_NEW(&allocator, cooked_mount);
    if (!m)
        return (rm_mount){0};
    m->allocator = allocator;
    rmi_mutex_init(&m->mutex);
    rmi_name_table_init(&m->names, &allocator);
    if (start(m, rm, folder, cook, desc ? *desc : (rm_mount_desc){0}) != RM_OK) {
        destroy(m);
        return (rm_mount){0};
    }
    rm_source_desc source = {.label = folder,
                             .find = find,
                             .open = open_name,
                             .read = read_at,
                             .close = close_file,
                             .list = list,
                             .poll = m->watches ? poll_inputs : NULL,
                             .destroy = destroy,
                             .user = m};
    return rm_mount_source(rm, &source, desc);
}
