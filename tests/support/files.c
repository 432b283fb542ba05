/* Looking at a manager's mounted files, for tests of sources. */
#include "files.h"

#define TEXT_SIZE 2048

void assert_streams_as(rm_manager *rm, const char *name, const char *text)
{
    rm_stream *stream = rm_stream_open(rm, name);
    if (!stream)
        fail_msg("\"%s\" did not open: %s", name, rm_last_message());
    char actual[TEXT_SIZE] = "";
    size_t got = 0;
    rm_result result = rm_stream_read(stream, actual, sizeof actual - 1, &got);
    rm_stream_close(stream);
    assert_ok(result);
    assert_string_equal(actual, text);
    assert_int_equal(got, strlen(text));
}

void assert_open_fails(rm_manager *rm, const char *name, rm_result expected)
{
    if (rm_stream_open(rm, name))
        fail_msg("\"%s\" opened, but should have given %s", name, rm_result_name(expected));
    assert_result(rm_last_result(), expected);
}

static bool append_name(const rm_entry *entry, void *user)
{
    char *names = user;
    size_t length = strlen(names);
    (void)snprintf(names + length, TEXT_SIZE - length, "%s%s", length ? " " : "", entry->name);
    return true;
}

void assert_lists(rm_manager *rm, const char *glob, const char *names)
{
    char actual[TEXT_SIZE] = "";
    assert_ok(rm_list(rm, glob, append_name, actual));
    assert_string_equal(actual, names);
}

static bool count_entry(const rm_entry *entry, void *user)
{
    (void)entry;
    ++*(size_t *)user;
    return true;
}

size_t count_listed(rm_manager *rm, const char *glob)
{
    size_t count = 0;
    assert_ok(rm_list(rm, glob, count_entry, &count));
    return count;
}

rm_mount must_mount(rm_mount mount)
{
    if (mount.bits == 0)
        fail_msg("no mount: %s", rm_last_message());
    return mount;
}

typedef struct children {
    rm_manager *rm;
    const char *folder;
    char names[1024];
    bool stats_agree;
} children;

static bool add_child(const char *child, const rm_file_stat *listed, void *user)
{
    children *seen = user;
    size_t length = strlen(seen->names);
    (void)snprintf(seen->names + length, sizeof seen->names - length, "%s%s%s", length ? " " : "", child,
                   listed->is_folder ? "/" : "");
    char name[2 * RM_MAX_NAME];
    (void)snprintf(name, sizeof name, "%s/%s", seen->folder, child);
    rm_file_stat asked;
    seen->stats_agree &= rm_stat(seen->rm, name, &asked) == RM_OK && asked.size == listed->size &&
                         asked.is_folder == listed->is_folder && asked.mount.bits == listed->mount.bits &&
                         (asked.is_folder || (asked.stamp == listed->stamp && asked.modified == listed->modified));
    return true;
}

void assert_children(rm_manager *rm, const char *folder, const char *expected)
{
    children seen = {.rm = rm, .folder = folder, .stats_agree = true};
    assert_ok(rm_list_folder(rm, folder, add_child, &seen));
    assert_string_equal(seen.names, expected);
    assert_true(seen.stats_agree);
}
