/* The fixture for downloads. */
#include "site.h"

#include "base/os/file.h"
#include "base/sha256.h"
#include "base/text.h"

typedef struct kept_string {
    struct kept_string *next;
    char chars[];
} kept_string;

static char *new_string(site *s, size_t length)
{
    kept_string *string = calloc(1, sizeof *string + length + 1);
    assert_non_null(string);
    string->next = s->strings;
    s->strings = string;
    return string->chars;
}

int site_setup(void **state)
{
    site *s = calloc(1, sizeof *s);
    assert_non_null(s);
    fixture_setup(state);
    s->f = *state;
    s->disk = scratch_create();
    scratch_make_folder(s->disk, "source");
    s->server = web_server_start(scratch_make_folder(s->disk, "www"));
    s->other = web_server_start(scratch_make_folder(s->disk, "other"));
    s->desc = (rm_repository_desc){.url = web_server_url(s->server),
                                   .cache_dir = scratch_path(s->disk, "cache"),
                                   .proxy = "",
                                   .retry_ms = 1,
                                   .timeout_ms = PATIENCE_SECONDS * 1000,
                                   .patience_ms = PATIENCE_SECONDS * 1000};
    *state = s;
    return 0;
}

int site_teardown(void **state)
{
    site *s = *state;
    *state = s->f;
    fixture_teardown(state);
    web_server_destroy(s->server);
    web_server_destroy(s->other);
    scratch_destroy(s->disk);
    for (kept_string *string; (string = s->strings) != NULL; free(string))
        s->strings = string->next;
    free(s);
    return 0;
}

void site_publish(site *s, const char *name, const char *text)
{
    scratch_write_text(s->disk, site_format(s, "source/%s", name), text);
    const char *path = scratch_path(s->disk, "www/" INDEX), *declaration = "\nby-hash";
    assert_ok(rm_publish(scratch_path(s->disk, "source"), scratch_path(s->disk, "www"), NULL));
    if (s->by_hash)
        return;
    char *index = slurp_file(path, NULL), *line = strstr(index, declaration);
    assert_non_null(line);
    memmove(line, line + strlen(declaration), strlen(line + strlen(declaration)) + 1);
    assert_ok(rmi_write_whole_file(path, index, strlen(index)));
    free(index);
    scratch_make_folder(s->disk, "www/resmgr-by-hash");
    scratch_remove(s->disk, "www/resmgr-by-hash");
}

/* It writes the site itself, since rm_publish would flush each file to the disk. */
void site_publish_many(site *s, const char *prefix, size_t count)
{
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    rmi_text index = rmi_text_growing(&allocator);
    char *old = scratch_exists(s->disk, "www/" INDEX) ? slurp_file(scratch_path(s->disk, "www/" INDEX), NULL) : NULL;
    const char *start = old ? old : "resmgr-index 1\nend\t0\n", *end = strstr(start, "\nend\t");
    rmi_text_append(&index, start, (size_t)(end - start));
    for (size_t i = 0; i < count; i++) {
        char sha256[RMI_SHA256_HEX];
        const char *path = site_format(s, "www/%s%zu", prefix, i), *name = path + strlen("www/");
        scratch_write_text(s->disk, path, name);
        assert_ok(rmi_sha256_of(name, strlen(name), sha256));
        rmi_text_printf(&index, "\nfile\t%s\t%zu\t%s", sha256, strlen(name), name);
    }
    rmi_text_printf(&index, "\nend\t%zu\n", count + strtoul(end + strlen("\nend\t"), NULL, 10));
    scratch_write_text(s->disk, "www/" INDEX, index.chars);
    rmi_text_free(&index);
    free(old);
}

size_t site_load_many(site *s, const char *prefix, size_t count)
{
    rm_handle *handles = calloc(count, sizeof *handles);
    assert_non_null(handles);
    for (size_t i = 0; i < count; i++)
        handles[i] = rm_acquire_async(s->f->rm, s->blob, site_format(s, "%s%zu", prefix, i));
    rm_update(s->f->rm, RM_FOREVER); /* with no workers, a wait would start only its own load */
    size_t loaded = 0;
    for (size_t i = 0; i < count; i++) {
        loaded += rm_wait(s->f->rm, handles[i], RM_FOREVER) == RM_OK;
        assert_ok(rm_release(s->f->rm, handles[i]));
    }
    free(handles);
    rm_collect(s->f->rm);
    return loaded;
}

void site_run(site *s)
{
    fixture_restart(s->f, NULL, NULL);
    s->blob = rm_register_blob(s->f->rm);
    s->mount = rm_mount_repository(s->f->rm, &s->desc);
    if (s->mount.bits == 0)
        fail_msg("no repository: %s", rm_last_message());
}

const char *site_long_text(site *s, size_t length, unsigned seed)
{
    char *text = new_string(s, length);
    for (size_t i = 0; i < length; i++) {
        seed = seed * 1664525 + 1013904223;
        text[i] = (char)('a' + (seed >> 16) % 26);
    }
    return text;
}

const char *site_format(site *s, const char *format, ...)
{
    char *text = new_string(s, RMI_PATH_SIZE);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, RMI_PATH_SIZE, format, arguments);
    va_end(arguments);
    return text;
}

static rm_handle acquire_expecting(site *s, const char *name, rm_result expected, const char *file, int line)
{
    rm_handle handle = rm_acquire(s->f->rm, s->blob, name);
    rm_result status = rm_status(s->f->rm, handle);
    if (status != expected)
        print_error("%s\n", rm_message(s->f->rm, handle));
    check_result(status, expected, name, file, line);
    return handle;
}

void check_loads(site *s, const char *name, const char *text, const char *file, int line)
{
    rm_handle handle = acquire_expecting(s, name, RM_OK, file, line);
    const rm_bytes *bytes = rm_get(s->f->rm, handle);
    _assert_int_equal(bytes->size, strlen(text), file, line);
    _assert_true(memcmp(bytes->data, text, bytes->size) == 0, "the bytes are the text's", file, line);
    assert_ok(rm_release(s->f->rm, handle));
    rm_collect(s->f->rm);
}

void check_load_fails(site *s, const char *name, rm_result result, const char *part, const char *file, int line)
{
    rm_handle handle = acquire_expecting(s, name, result, file, line);
    check_contains(rm_message(s->f->rm, handle), part, file, line);
    assert_ok(rm_release(s->f->rm, handle));
    rm_collect(s->f->rm);
}

typedef struct cache_search {
    site *s;
    const char *suffix, *start;
    size_t count;
    uint64_t bytes;
    const char *path;
} cache_search;

static bool examine(const char *name, rmi_file_kind kind, void *context)
{
    (void)kind;
    cache_search *search = context;
    size_t length = strlen(name), suffix = strlen(search->suffix);
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    if (length < suffix || strcmp(name + length - suffix, search->suffix) != 0 ||
        rmi_join_path(path, search->s->desc.cache_dir, name) != RM_OK || rmi_path_status(path, false, &status) != RM_OK)
        return true;
    search->count++;
    search->bytes += status.size;
    char *text = search->start ? slurp_file(path, NULL) : NULL;
    if (text && strncmp(text, search->start, strlen(search->start)) == 0)
        search->path = site_format(search->s, "%s", path);
    free(text);
    return true;
}

static cache_search search_cache(site *s, const char *suffix, const char *start)
{
    cache_search search = {s, suffix, start};
    assert_ok(rmi_list_folder(s->desc.cache_dir, examine, &search));
    return search;
}

size_t site_cache_count(site *s, const char *suffix)
{
    return search_cache(s, suffix, NULL).count;
}

uint64_t site_cache_bytes(site *s, const char *suffix)
{
    return search_cache(s, suffix, NULL).bytes;
}

const char *site_cache_file(site *s, const char *suffix, const char *start)
{
    const char *path = search_cache(s, suffix, start).path;
    assert_non_null(path);
    return path;
}

static bool note_if_cached(const rm_repository_file *file, void *user)
{
    rmi_text *names = user;
    if (file->cached)
        rmi_text_printf(names, "%s%s", names->length > 0 ? " " : "", file->path);
    return true;
}

const char *site_cached_names(site *s)
{
    rmi_text names = rmi_text_fixed(s->names, sizeof s->names);
    s->names[0] = '\0';
    assert_ok(rm_list_repository(s->f->rm, s->mount, note_if_cached, &names));
    return s->names;
}
