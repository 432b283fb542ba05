/* The steps that many chapters take. */
#include "stage.h"

#define FRAME_US 10000

/* ---- The manager ---- */

/* It allocates nothing, since that could fail. */
static void keep_warning(rm_log_level level, const char *message, void *user)
{
    stage *s = user;
    pthread_mutex_lock(&s->mutex);
    size_t length = strlen(s->warnings);
    if (level >= RM_LOG_WARNING)
        (void)snprintf(s->warnings + length, sizeof s->warnings - length, "%s\n", message);
    pthread_mutex_unlock(&s->mutex);
}

rm_result take_warning(stage *s, const char *words)
{
    rm_result result = RM_OK;
    pthread_mutex_lock(&s->mutex);
    char *line = strstr(s->warnings, words);
    if (line) {
        while (line > s->warnings && line[-1] != '\n')
            line--;
        size_t length = strcspn(line, "\n");
        result = rm_fail(s->fault.kind == NO_MEMORY ? RM_ERR_NO_MEMORY : RM_ERR_IO, "%.*s", (int)length, line);
        s->warnings[0] = '\0';
    }
    pthread_mutex_unlock(&s->mutex);
    return result;
}

static void ignore_event(rm_manager *rm, const rm_event *event, void *user)
{
    (void)rm, (void)event, (void)user;
}

void open_manager(stage *s, const char *folder)
{
    rm_config config = {
        .workers = s->workers, .allocator = s->allocator, .log = keep_warning, .on_event = ignore_event, .user = s};
    MAKE(s, s->rm = rm_create(&config));
    MAKE(s, rm_register_blob(s->rm));
    MAKE(s, rm_register_text(s->rm));
    if (folder)
        MAKE(s, rm_mount_dir(s->rm, folder, NULL).bits);
}

void close_manager(stage *s)
{
    while (s->held_count > 0)
        assert_ok(rm_release(s->rm, s->held[--s->held_count]));
    injector_spare_thread(false);
    size_t leaked = rm_destroy(s->rm);
    injector_spare_thread(true);
    s->rm = NULL;
    assert_int_equal(leaked, 0);
}

/* ---- Resources ---- */

rm_handle stage_hold(stage *s, rm_handle handle)
{
    assert_true(s->held_count < sizeof s->held / sizeof *s->held);
    return s->held[s->held_count++] = handle;
}

rm_result settle(stage *s, rm_handle handle)
{
    if (rm_handle_is_null(handle))
        return rm_last_result();
    rm_result status = rm_wait(s->rm, handle, RM_FOREVER);
    if (status == RM_OK)
        return RM_OK;
    rm_fail(status, "%s", rm_message(s->rm, handle));
    rm_release(s->rm, handle);
    return status;
}

rm_handle must_load_ex(stage *s, rm_request request)
{
    rm_handle handle = {0};
    STEP(s, settle(s, handle = rm_acquire_ex(s->rm, &request)));
    return stage_hold(s, handle);
}

rm_handle must_load(stage *s, const char *type, const char *name)
{
    return must_load_ex(s, (rm_request){rm_find_type(s->rm, type), name});
}

const char *text_of(stage *s, rm_handle handle)
{
    const char *const *text = rm_get(s->rm, handle);
    return text ? *text : "(no data)";
}

/* That a reload did not start, or that of a dependency failed. Its own failure has to be in a resource's message. */
static rm_result take_reload_warning(stage *s, rm_handle handle)
{
    rm_result result = take_warning(s, "not reloaded");
    if (result == RM_OK)
        result = take_warning(s, "warnings were lost");
    if (result != RM_OK)
        return result;
    result = take_warning(s, "\": ");
    return result != RM_OK && strstr(rm_last_message(), rm_name(s->rm, handle)) ? RM_OK : result;
}

static rm_result update_until_shown(stage *s, rm_handle handle, const char *text)
{
    rm_result result = s->failures ? rm_reload_type(s->rm, RM_ANY_TYPE) : RM_OK;
    char earlier[1024];
    (void)snprintf(earlier, sizeof earlier, "%s", s->failures ? rm_message(s->rm, handle) : "");
    for (test_wait wait = {0}; result == RM_OK && strcmp(text_of(s, handle), text) != 0;) {
        const char *message = rm_message(s->rm, handle);
        if (*message && strcmp(message, earlier) != 0)
            return rm_fail(s->fault.kind == NO_MEMORY ? RM_ERR_NO_MEMORY : RM_ERR_IO, "%s", message);
        result = take_reload_warning(s, handle);
        if (result == RM_OK)
            result = rm_update(s->rm, RM_FOREVER);
        injector_pass_time(FRAME_US);
        keep_waiting(&wait, text, __FILE__, __LINE__);
    }
    return result;
}

void await_text(stage *s, rm_handle handle, const char *text)
{
    STEP(s, update_until_shown(s, handle, text));
}

/* ---- Files ---- */

static rm_result read_at(rm_stream *stream, size_t offset, void *buffer, size_t size, size_t *got)
{
    rm_result result = rm_stream_seek(stream, offset);
    return result == RM_OK ? rm_stream_read(stream, buffer, size, got) : result;
}

void assert_streams(stage *s, const char *name, const void *data, size_t size)
{
    rm_stream *stream = NULL;
    MAKE(s, stream = rm_stream_open(s->rm, name));
    assert_int_equal(rm_stream_size(stream), size);
    char *buffer = calloc(1, size + 1);
    size_t half = size / 2, got = 0;
    STEP(s, read_at(stream, half, buffer + half, size - half + 1, &got));
    assert_int_equal(got, size - half);
    STEP(s, read_at(stream, 0, buffer, half, &got));
    assert_int_equal(got, half);
    assert_true(memcmp(buffer, data, size) == 0);
    free(buffer);
    rm_stream_close(stream);
}

bool add_name(name_list *names, const char *name)
{
    size_t length = strlen(names->chars);
    (void)snprintf(names->chars + length, sizeof names->chars - length, "%s ", name);
    return true;
}

static bool add_entry(const rm_entry *entry, void *names)
{
    return add_name(names, entry->name);
}

rm_result list_names(stage *s, const char *glob, name_list *names)
{
    names->chars[0] = '\0';
    return rm_list(s->rm, glob, add_entry, names);
}
