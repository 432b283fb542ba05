/* A manager that watches a folder, and a type of text to edit in it. */
#include "studio.h"

#define NOTE_SIZE 256

typedef struct studio_record {
    struct studio_record *earlier;
    size_t number;
    int kind;
    char name[NOTE_SIZE];
} record;

const studio_kind studio_kinds[9] = {
    {0, true, false}, {1, true, false},  {4, true, false},  {0, true, true},   {1, true, true},
    {4, true, true},  {0, false, false}, {1, false, false}, {4, false, false},
};

static void add_record(record **latest, const char *name, int kind)
{
    record *added = calloc(1, sizeof *added);
    if (!added)
        abort();
    *added = (record){.earlier = *latest, .number = *latest ? (*latest)->number + 1 : 1, .kind = kind};
    (void)snprintf(added->name, sizeof added->name, "%s", name);
    *latest = added;
}

static size_t count_records(const record *latest, const char *name, int kind)
{
    size_t count = 0;
    for (; latest; latest = latest->earlier)
        count += latest->kind == kind && strcmp(latest->name, name) == 0;
    return count;
}

static void free_records(record *latest)
{
    while (latest) {
        record *earlier = latest->earlier;
        free(latest);
        latest = earlier;
    }
}

/* ---- Notes ---- */

static rm_result look_up(rm_load *load, char bracket, const char *name, rm_bytes *text)
{
    if (bracket == '<')
        return rm_load_read(load, name, text);
    text->data = rm_load_get(load, rm_load_depend(load, rm_load_type(load), name));
    text->size = text->data ? strlen(text->data) : 0;
    return text->data ? RM_OK : RM_PENDING;
}

static rm_result expand(rm_load *load, const char *source, char out[NOTE_SIZE])
{
    size_t length = 0;
    while (*source) {
        rm_bytes piece = {source, 1};
        size_t used = 1;
        if (*source == '{' || *source == '<') {
            char name[NOTE_SIZE] = "";
            used = strcspn(source, "}>");
            memcpy(name, source + 1, used - 1);
            used += source[used] != '\0';
            rm_result result = look_up(load, *source, name, &piece);
            if (result != RM_OK)
                return result;
        }
        if (piece.size >= NOTE_SIZE - length)
            return rm_load_fail(load, RM_ERR_LIMIT, "the note is too long");
        if (piece.size > 0)
            memcpy(out + length, piece.data, piece.size);
        length += piece.size;
        source += used;
    }
    return RM_OK;
}

static rm_result make_note(rm_load *load, studio *s)
{
    char source[NOTE_SIZE] = "";
    char text[NOTE_SIZE] = "";
    rm_bytes file = rm_load_bytes(load);
    if (file.size > 0)
        memcpy(source, file.data, file.size < NOTE_SIZE ? file.size : NOTE_SIZE - 1);
    if (strchr(source, '#'))
        gate_pass(&s->gate);
    if (strchr(source, '!'))
        return rm_load_fail(load, RM_ERR_CORRUPT, "the note shouts");
    rm_result result = expand(load, source, text);
    if (result != RM_OK)
        return result;
    char *data = rm_load_alloc(load, NOTE_SIZE);
    if (!data)
        return RM_ERR_NO_MEMORY;
    rm_load_set_data(load, memcpy(data, text, NOTE_SIZE), 0);
    return RM_OK;
}

static rm_result load_note(rm_load *load, void *user)
{
    studio *s = user;
    rm_result result = make_note(load, s);
    pthread_mutex_lock(&s->mutex);
    if (result != RM_PENDING)
        add_record(&s->loads, rm_load_name(load), 0);
    pthread_mutex_unlock(&s->mutex);
    return result;
}

static void record_event(rm_manager *rm, const rm_event *event, void *user)
{
    (void)rm;
    studio *s = ((fixture *)user)->user;
    add_record(&s->events, event->name, (int)event->kind);
}

/* ---- The studio ---- */

int studio_setup(void **state)
{
    studio *s = calloc(1, sizeof *s);
    assert_non_null(s);
    s->kind = *state;
    void *inner = (void *)&s->kind->workers;
    fixture_setup(&inner);
    s->f = inner;
    s->f->user = s;
    fixture_restart(s->f, &(rm_config){.on_event = record_event}, NULL);
    s->folder = s->f->folder;
    s->rm = s->f->rm;
    pthread_mutex_init(&s->mutex, NULL);
    gate_init(&s->gate);
    gate_open(&s->gate);
    s->note = rm_register_type(s->rm, &(rm_type_desc){.name = "note"});
    assert_ok(rm_register_loader(s->rm, &(rm_loader_desc){.type = s->note, .load = load_note, .user = s}));
    assert_ok(rm_unmount(s->rm, s->f->mount));
    s->mount = studio_mount(s, "assets", 0);
    *state = s;
    return 0;
}

int studio_teardown(void **state)
{
    studio *s = *state;
    void *inner = s->f;
    gate_open(&s->gate);
    fixture_teardown(&inner);
    gate_destroy(&s->gate);
    pthread_mutex_destroy(&s->mutex);
    free_records(s->loads);
    free_records(s->events);
    free(s);
    return 0;
}

void studio_rename(studio *s, const char *from, const char *to)
{
    assert_int_equal(rename(scratch_path(s->folder, from), scratch_path(s->folder, to)), 0);
}

void studio_save(studio *s, const char *path, const char *text)
{
    char temporary[NOTE_SIZE];
    (void)snprintf(temporary, sizeof temporary, "%s~", path);
    scratch_write_text(s->folder, temporary, text);
    studio_rename(s, temporary, path);
}

rm_mount studio_mount(studio *s, const char *path, int priority)
{
    rm_mount_desc desc = {.priority = priority, .watch = s->kind->watch, .poll = s->kind->poll};
    return must_mount(rm_mount_dir(s->rm, scratch_make_folder(s->folder, path), &desc));
}

rm_handle studio_hold(studio *s, const char *name, const char *text)
{
    rm_handle note = rm_acquire(s->rm, s->note, name);
    if (rm_status(s->rm, note) != RM_OK)
        fail_msg("\"%s\" did not load: %s", name, rm_message(s->rm, note));
    assert_string_equal(rm_get(s->rm, note), text);
    return note;
}

bool studio_shows(studio *s, rm_handle note, const char *text)
{
    return rm_status(s->rm, note) == RM_OK && strcmp(rm_get(s->rm, note), text) == 0;
}

void studio_catch_up(studio *s)
{
    char text[16];
    if (s->marks++ == 0) {
        studio_save(s, "assets/marker", "0");
        s->marker = studio_hold(s, "marker", "0");
    }
    (void)snprintf(text, sizeof text, "%u", s->marks);
    studio_save(s, "assets/marker", text);
    if (!s->kind->watch)
        assert_ok(rm_reload(s->rm, s->marker));
    AWAIT_TEXT(s, s->marker, text);
    assert_ok(rm_update(s->rm, RM_FOREVER)); /* for the events of that last change */
}

size_t studio_loads(studio *s, const char *name)
{
    pthread_mutex_lock(&s->mutex);
    size_t count = count_records(s->loads, name, 0);
    pthread_mutex_unlock(&s->mutex);
    return count;
}

size_t studio_last_load(studio *s, const char *name)
{
    pthread_mutex_lock(&s->mutex);
    const record *found = s->loads;
    while (found && strcmp(found->name, name) != 0)
        found = found->earlier;
    size_t number = found ? found->number : 0;
    pthread_mutex_unlock(&s->mutex);
    return number;
}

size_t studio_events(studio *s, const char *name, rm_event_kind kind)
{
    return count_records(s->events, name, (int)kind);
}
