/* The loader, the types and the journal behind nodes.h. */
#include "nodes.h"

static void note(world *w, const char *verb, const char *name)
{
    if (!w || w->quiet)
        return;
    size_t length = strlen(verb) + strlen(name) + 2;
    pthread_mutex_lock(&w->mutex);
    char *journal = realloc(w->journal, w->journal_length + length + 1);
    if (journal) {
        snprintf(journal + w->journal_length, length + 1, "%s %s\n", verb, name);
        w->journal = journal;
        w->journal_length += length;
    }
    pthread_mutex_unlock(&w->mutex);
}

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

/* Copies out the next command as a verb and an argument, and says whether there was one. */
static bool next_command(rm_bytes *script, char verb[16], char argument[64])
{
    char command[96] = "";
    const char *end = memchr(script->data, ';', script->size);
    size_t length = end ? (size_t)(end - (const char *)script->data) : script->size;
    memcpy(command, script->data, length < sizeof command ? length : sizeof command - 1);
    *script = (rm_bytes){(const char *)script->data + length + (end != NULL), script->size - length - (end != NULL)};
    argument[0] = '\0';
    return sscanf(command, "%15s %63s", verb, argument) > 0;
}

static rm_result use_dependencies(rm_load *load, node *n, bool *resumed)
{
    if (!*resumed)
        return RM_PENDING;
    for (size_t i = 0; i < n->count; i++) {
        const node *dependency = rm_load_get(load, n->dependencies[i]);
        n->value += dependency ? dependency->value : 0;
    }
    return RM_OK;
}

static rm_result read_number(rm_load *load, node *n, const char *name)
{
    rm_bytes bytes;
    char text[32] = "";
    rm_result result = rm_load_read(load, name, &bytes);
    if (result == RM_OK && bytes.size > 0)
        memcpy(text, bytes.data, bytes.size < sizeof text ? bytes.size : sizeof text - 1);
    n->value += number(text + strcspn(text, "-0123456789"));
    return result;
}

static rm_result obey(world *w, rm_load *load, node *n, const char *verb, const char *argument)
{
    static const char *const kinds[] = {"hard", "optional", "soft"};
    for (int kind = 0; kind < 3; kind++) {
        if (strcmp(verb, kinds[kind]) == 0) {
            rm_request request = {.type = w ? type_of_name(w, argument) : rm_load_type(load), .name = argument};
            rm_handle dependency = rm_load_depend_ex(load, &request, (rm_depend_kind)kind);
            if (n->count < NODE_DEPENDENCIES)
                n->dependencies[n->count++] = dependency;
        }
    }
    if (strcmp(verb, "value") == 0)
        n->value = number(argument);
    if (strcmp(verb, "stall") == 0)
        n->stalls = number(argument);
    n->refuses |= strcmp(verb, "refuse") == 0;
    if (w && (strcmp(verb, "gate") == 0 || strcmp(verb, "linger") == 0))
        gate_pass(&w->gate);
    if (strcmp(verb, "linger") == 0 && rm_load_cancelled(load))
        return RM_ERR_CANCELLED;
    if (strcmp(verb, "read") == 0)
        return read_number(load, n, argument);
    if (w && strcmp(verb, "part") == 0)
        return rm_load_add_part(load, argument, w->part, n);
    return strcmp(verb, "fail") == 0 ? rm_load_fail(load, RM_ERR_CORRUPT, "told to fail") : RM_OK;
}

static node *make_node(world *w, rm_load *load)
{
    size_t size = sizeof(node);
    char verb[16], argument[64];
    for (rm_bytes script = rm_load_bytes(load); next_command(&script, verb, argument);)
        size = strcmp(verb, "size") == 0 ? (size_t)number(argument) : size;
    node *n = rm_load_alloc(load, size);
    if (n)
        rm_load_set_data(load, n, 0);
    if (n && w) {
        w->live++;
        note(w, "load", rm_load_name(load));
    }
    return n;
}

rm_result load_node(rm_load *load, void *user)
{
    world *w = user;
    bool resumed = rm_load_data(load) != NULL;
    node *n = resumed ? rm_load_data(load) : make_node(w, load);
    if (!n)
        return RM_ERR_NO_MEMORY;
    *n = (node){0};
    snprintf(n->name, sizeof n->name, "%s", rm_load_name(load));
    rm_result result = RM_OK;
    char verb[16], argument[64];
    for (rm_bytes script = rm_load_bytes(load); result == RM_OK && next_command(&script, verb, argument);)
        result = strcmp(verb, "use") == 0 ? use_dependencies(load, n, &resumed) : obey(w, load, n, verb, argument);
    if (rm_load_param(load, "add"))
        n->value += number(rm_load_param(load, "add"));
    if (result != RM_PENDING)
        note(w, "done", rm_load_name(load));
    return result;
}

static bool on_main(const world *w)
{
    return pthread_equal(pthread_self(), w->main_thread) != 0;
}

static void unload_node(void *data, void *user)
{
    world *w = user;
    w->main_unloads += on_main(w);
    note(w, "unload", ((node *)data)->name);
    w->live--;
}

static rm_result finalize_node(rm_load *load, void *user)
{
    world *w = user;
    node *loaded = rm_load_data(load);
    w->foreign_uploads += !on_main(w);
    note(w, "finalize", loaded->name);
    if (loaded->stalls-- > 0)
        return RM_PENDING;
    if (loaded->refuses)
        return rm_load_fail(load, RM_ERR_UNSUPPORTED, "the device refuses it");
    node *copy = rm_load_alloc(load, sizeof *copy);
    if (!copy)
        return RM_ERR_NO_MEMORY;
    *copy = *loaded;
    copy->finalized = true;
    rm_load_set_data(load, copy, 1000);
    w->live++;
    return RM_OK;
}

static void dispose_node(void *data, bool device_lost, void *user)
{
    world *w = user;
    w->foreign_uploads += !on_main(w);
    note(w, device_lost ? "lose" : "dispose", ((node *)data)->name);
    w->live--;
}

static world *world_of(void *fixture_pointer)
{
    return ((fixture *)fixture_pointer)->user;
}

static void note_event(rm_manager *rm, const rm_event *event, void *user)
{
    static const char *const verbs[] = {"", "ready", "failed", "reloaded", "evicted", "changed"};
    world *w = world_of(user);
    (void)rm;
    note(w, verbs[event->kind], event->name);
    if (w->on_event)
        w->on_event(w, event);
}

static uint64_t read_clock(void *user)
{
    return world_of(user)->now_us;
}

void world_wake(void *user)
{
    world_of(user)->wakes++;
}

void world_restart(world *w, const rm_config *config, const rm_type_desc *node_desc, const rm_type_desc *gpu_desc)
{
    rm_config full = config ? *config : (rm_config){0};
    full.on_event = note_event;
    full.now_us = read_clock;
    fixture_restart(w->f, &full, NULL);
    w->rm = w->f->rm;
    w->journal_length = 0;

    rm_type_desc descs[] = {node_desc ? *node_desc : (rm_type_desc){0}, gpu_desc ? *gpu_desc : (rm_type_desc){0}};
    descs[0].name = "node";
    descs[1].name = "gpu";
    descs[1].finalize = finalize_node;
    descs[1].dispose = dispose_node;
    descs[0].user = descs[1].user = w;
    /* A queue's number can't be known beforehand, so any asks for one. */
    if (descs[1].queue.bits)
        descs[1].queue = rm_queue_create(w->rm);
    w->node = rm_register_type(w->rm, &descs[0]);
    w->gpu = rm_register_type(w->rm, &descs[1]);
    w->part = rm_register_type(w->rm, &(rm_type_desc){.name = "part"});
    rm_loader_desc loader = {.type = w->node, .load = load_node, .unload = unload_node, .user = w};
    assert_ok(rm_register_loader(w->rm, &loader));
    loader.type = w->gpu;
    loader.extensions = "gpu";
    assert_ok(rm_register_loader(w->rm, &loader));
}

int world_setup(void **state)
{
    world *w = calloc(1, sizeof *w);
    assert_non_null(w);
    fixture_setup(state);
    w->f = *state;
    w->f->user = w;
    w->main_thread = pthread_self();
    gate_init(&w->gate);
    pthread_mutex_init(&w->mutex, NULL);
    *state = w;
    world_restart(w, NULL, NULL, NULL);
    return 0;
}

size_t world_destroy_manager(world *w)
{
    size_t leaks = rm_destroy(w->rm);
    w->rm = w->f->rm = NULL;
    return leaks;
}

int world_teardown(void **state)
{
    world *w = *state;
    void *f = w->f;
    gate_open(&w->gate);
    fixture_teardown(&f);
    int live = w->live;
    gate_destroy(&w->gate);
    pthread_mutex_destroy(&w->mutex);
    free(w->journal);
    free(w);
    assert_int_equal(live, 0);
    return 0;
}

void put(world *w, const char *name, const char *commands)
{
    scratch_write_text(w->f->folder, name, commands);
}

static rm_result finalize_nothing(rm_load *load, void *user)
{
    (void)load, (void)user;
    return RM_OK;
}

fixture *with_nodes(void **state, ...)
{
    fixture *f = *state;
    rm_type type = rm_register_type(f->rm, &(rm_type_desc){.name = "node", .finalize = finalize_nothing});
    assert_ok(rm_register_loader(f->rm, &(rm_loader_desc){.type = type, .load = load_node}));
    assert_ok(rm_set_keep_ms(f->rm, type, RM_FOREVER));
    va_list files;
    va_start(files, state);
    for (const char *file; (file = va_arg(files, const char *)) != NULL;) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(file, "="), file);
        scratch_write_text(f->folder, name, strchr(file, '=') + 1);
    }
    va_end(files);
    return f;
}

rm_type node_type(rm_manager *rm)
{
    return rm_find_type(rm, "node");
}

rm_handle take_node(rm_manager *rm, const char *name)
{
    rm_handle handle = rm_acquire(rm, node_type(rm), name);
    assert_ok(rm_status(rm, handle));
    return handle;
}

rm_type type_of_name(const world *w, const char *name)
{
    return strstr(name, ".gpu") ? w->gpu : w->node;
}

rm_handle take(world *w, const char *name)
{
    return rm_acquire(w->rm, type_of_name(w, name), name);
}

rm_handle take_async(world *w, const char *name)
{
    return rm_acquire_async(w->rm, type_of_name(w, name), name);
}

rm_handle hold(world *w, const char *name)
{
    return fixture_hold(w->f, take(w, name));
}

rm_handle hold_async(world *w, const char *name)
{
    return fixture_hold(w->f, take_async(w, name));
}

void visit_once(world *w, const char *name)
{
    rm_handle handle = take(w, name);
    assert_ok(rm_status(w->rm, handle));
    assert_ok(rm_release(w->rm, handle));
}

int value_of(world *w, rm_handle handle)
{
    const node *n = rm_get(w->rm, handle);
    return n ? n->value : -1;
}

void run_updates(world *w, int count)
{
    while (count-- > 0)
        assert_ok(rm_update(w->rm, RM_FOREVER));
}

/* How many lines equal this one, and where the first of them is. */
static size_t find(world *w, const char *line, size_t *first)
{
    size_t count = 0, length = strlen(line);
    pthread_mutex_lock(&w->mutex);
    for (size_t at = 0; at < w->journal_length; at += strcspn(w->journal + at, "\n") + 1) {
        if (strncmp(w->journal + at, line, length) == 0 && w->journal[at + length] == '\n' && count++ == 0)
            *first = at;
    }
    pthread_mutex_unlock(&w->mutex);
    return count;
}

size_t times(world *w, const char *line)
{
    size_t first;
    return find(w, line, &first);
}

const char *journal_names(world *w, const char *verb)
{
    static char names[1024];
    size_t length = 0, skip = strlen(verb) + 1;
    names[0] = '\0';
    pthread_mutex_lock(&w->mutex);
    for (size_t at = 0, size; at < w->journal_length && length < sizeof names; at += size + 1) {
        const char *line = w->journal + at;
        size = strcspn(line, "\n");
        if (strncmp(line, verb, skip - 1) == 0 && line[skip - 1] == ' ')
            length += (size_t)snprintf(names + length, sizeof names - length, "%.*s ", (int)(size - skip), line + skip);
    }
    pthread_mutex_unlock(&w->mutex);
    return names;
}

void clear_journal(world *w)
{
    pthread_mutex_lock(&w->mutex);
    w->journal_length = 0;
    pthread_mutex_unlock(&w->mutex);
}

void assert_before(world *w, const char *first, const char *second)
{
    size_t first_at = 0, second_at = 0;
    if (!find(w, first, &first_at) || !find(w, second, &second_at) || first_at > second_at)
        fail_msg("\"%s\" doesn't come before \"%s\" in:\n%s", first, second, w->journal);
}
