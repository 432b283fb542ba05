/* Writing files: where they go, what readers see meanwhile, and what reloads. tests/faults has failures and kills. */
#include "files.h"

#include <sys/stat.h>
#include <unistd.h>

static rm_mount mount_writable(fixture *f, const char *folder, rm_mount_desc desc)
{
    desc.writable = true;
    return must_mount(rm_mount_dir(f->rm, scratch_path(f->folder, folder), &desc));
}

/* Leaves "saves/", which is made here, as the only mount. */
static fixture *with_saves(void **state)
{
    fixture *f = *state;
    assert_ok(rm_unmount(f->rm, f->mount));
    f->mount = mount_writable(f, "saves", (rm_mount_desc){0});
    return f;
}

static rm_result write_text(fixture *f, const char *name, const char *text)
{
    return rm_write_file(f->rm, name, text, strlen(text));
}

static void a_write_makes_its_folders_and_keeps_the_case_that_the_disk_has(void **state)
{
    fixture *f = with_saves(state);
    assert_ok(write_text(f, "Replays\\2024/Last.nbr", "first"));
    assert_ok(write_text(f, "replays/2024/last.NBR", "second"));
    assert_ok(write_text(f, "REPLAYS/empty", ""));
    assert_lists(f->rm, NULL, "Replays/2024/Last.nbr Replays/empty");
    assert_file_is(f->folder, "saves/Replays/2024/Last.nbr", "second");
    assert_int_equal(count_entries(scratch_path(f->folder, "saves/Replays/2024")), 1);

    assert_result(write_text(f, "replays/2024", "x"), RM_ERR_EXISTS);
    assert_result(write_text(f, "replays/EMPTY/inside", "x"), RM_ERR_EXISTS);
}

static void a_write_goes_to_the_highest_writable_mount_that_covers_it(void **state)
{
    fixture *f = *state;
    assert_result(write_text(f, "a", "x"), RM_ERR_UNSUPPORTED);
    assert_contains(rm_last_message(), "writable");
    mount_writable(f, "low", (rm_mount_desc){.priority = 1});
    mount_writable(f, "high", (rm_mount_desc){.priority = 2, .at = "user", .root = "profile/1"});
    rm_memory_file shadow = TEXT_FILE("a", "shadow");
    must_mount(rm_mount_memory(f->rm, &shadow, 1, &(rm_mount_desc){.priority = 3}));
    assert_ok(write_text(f, "a", "low"));
    assert_ok(write_text(f, "user/b", "high"));
    assert_file_is(f->folder, "low/a", "low");
    assert_file_is(f->folder, "high/profile/1/b", "high");
    assert_streams_as(f->rm, "a", "shadow");
    assert_result(rm_rename_file(f->rm, "a", "user/a"), RM_ERR_UNSUPPORTED);

    assert_int_equal(rm_mount_memory(f->rm, &shadow, 1, &(rm_mount_desc){.writable = true}).bits, 0);
    assert_result(rm_last_result(), RM_ERR_UNSUPPORTED);
}

static void a_name_that_some_system_could_not_store_is_refused(void **state)
{
    fixture *f = with_saves(state);
    assert_ok(write_text(f, "fine", ""));
    const char *names[] = {"aux.txt", "a/NUL/b", "what?", "a:b",       "dot.",           "blank ",
                           "\xFF",    "../up",   "",      ".RESMGR/x", ".resmgr-01.tmp", "a(https://example.org/a)"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_result(write_text(f, names[i], "x"), RM_ERR_NAME);
        assert_result(rm_rename_file(f->rm, "fine", names[i]), RM_ERR_NAME);
        if (names[i][0])
            assert_result(rm_make_folder(f->rm, names[i]), RM_ERR_NAME);
    }
    assert_int_equal(count_entries(scratch_path(f->folder, "saves")), 1);
}

static void no_link_leads_a_write_out_of_its_mount(void **state)
{
    fixture *f = *state;
    assert_ok(rm_unmount(f->rm, f->mount));
    scratch_write_text(f->folder, "private/key", "secret");
    scratch_write_text(f->folder, "saves/real", "old");
    const char *links[][2] = {{"../private", "saves/folder"},
                              {"../private/key", "saves/file"},
                              {"../private/new", "saves/dangling"},
                              {"../private/absent", "saves/gone"},
                              {"real", "saves/alias"}};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++)
        assert_int_equal(symlink(links[i][0], scratch_path(f->folder, links[i][1])), 0);
    for (int trusted = 0; trusted < 2; trusted++) {
        rm_mount mount = mount_writable(f, "saves", (rm_mount_desc){.trusted = trusted});
        const char *names[] = {"file", "folder/key", "FOLDER/new", "folder/deep/new", "gone/new"};
        for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
            assert_result(write_text(f, names[i], "x"), RM_ERR_IO);
            assert_null(rm_stream_create(f->rm, names[i], RM_WRITE_APPEND));
            assert_result(rm_rename_file(f->rm, "real", names[i]), RM_ERR_IO);
        }
        assert_null(rm_stream_create(f->rm, "dangling", RM_WRITE_APPEND));
        assert_result(rm_make_folder(f->rm, "folder/new"), RM_ERR_IO);
        assert_result(rm_remove_file(f->rm, "folder/key"), RM_ERR_IO);
        assert_result(rm_rename_file(f->rm, "folder/key", "stolen"), RM_ERR_IO);
        assert_ok(rm_unmount(f->rm, mount));
    }
    mount_writable(f, "saves", (rm_mount_desc){0});
    assert_ok(write_text(f, "dangling", "replaces the link"));
    assert_ok(write_text(f, "alias", "through a link that stays inside"));
    assert_file_is(f->folder, "saves/real", "through a link that stays inside");
    assert_file_is(f->folder, "private/key", "secret");
    assert_int_equal(count_entries(scratch_path(f->folder, "private")), 1);
}

static void files_are_renamed_and_removed_and_empty_folders_too(void **state)
{
    fixture *f = with_saves(state);
    assert_ok(write_text(f, "slot/new", "new"));
    assert_ok(write_text(f, "Backup/Old", "old"));
    assert_ok(rm_rename_file(f->rm, "SLOT/NEW", "backup/old"));
    assert_streams_as(f->rm, "backup/old", "new");
    assert_ok(rm_rename_file(f->rm, "backup/old", "backup/OLD"));
    if (!ON_WINDOWS) /* Wine 8 ignores such a rename */
        assert_lists(f->rm, NULL, "Backup/OLD");
    assert_result(rm_rename_file(f->rm, "slot/new", "x"), RM_ERR_NOT_FOUND);
    assert_result(rm_rename_file(f->rm, "slot", "x"), RM_ERR_UNSUPPORTED);
    assert_result(rm_rename_file(f->rm, "backup/old", "slot"), RM_ERR_EXISTS);

    assert_ok(rm_make_folder(f->rm, "slot"));
    assert_ok(rm_make_folder(f->rm, "/"));
    assert_ok(rm_make_folder(f->rm, "slot/a/b/"));
    assert_result(rm_make_folder(f->rm, "backup/old"), RM_ERR_EXISTS);
    assert_result(rm_remove_file(f->rm, "slot/a"), RM_ERR_EXISTS);
    scratch_write_text(f->folder, "saves/slot/a/b/.resmgr-0123.tmp", "of a killed writer");
    const char *names[] = {"slot/a/b", "slot/a", "slot", "backup/old", "backup"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_ok(rm_remove_file(f->rm, names[i]));
        assert_result(rm_remove_file(f->rm, names[i]), RM_ERR_NOT_FOUND);
    }
    assert_int_equal(count_entries(scratch_path(f->folder, "saves")), 0);
}

static void a_replacing_stream_shows_nothing_until_it_closes(void **state)
{
    fixture *f = with_saves(state);
    assert_ok(write_text(f, "save", "old"));
    rm_stream *kept = rm_stream_create(f->rm, "save", RM_WRITE_REPLACE);
    rm_stream *dropped = rm_stream_create(f->rm, "save", RM_WRITE_REPLACE);
    assert_ok(rm_stream_write(kept, "....body", 8));
    assert_ok(rm_stream_seek(kept, 0));
    assert_ok(rm_stream_write(kept, "head", 4));
    assert_result(rm_stream_seek(kept, 9), RM_ERR_ARGUMENT);
    assert_result(rm_stream_read(kept, (char[1]){0}, 1, &(size_t){0}), RM_ERR_ARGUMENT);
    assert_ok(rm_stream_flush(kept));
    assert_ok(rm_stream_write(dropped, "bad", 3));
    assert_streams_as(f->rm, "save", "old");
    assert_lists(f->rm, NULL, "save");
    assert_ok(rm_stream_close(kept));
    rm_stream_discard(dropped);
    assert_streams_as(f->rm, "save", "headbody");

    rm_stream *spoilt = rm_stream_create(f->rm, "save", RM_WRITE_REPLACE);
    assert_result(rm_stream_write(spoilt, NULL, 1), RM_ERR_ARGUMENT);
    assert_result(rm_stream_write(spoilt, "x", 1), RM_ERR_ARGUMENT);
    assert_result(rm_stream_close(spoilt), RM_ERR_ARGUMENT);
    assert_ok(rm_stream_write(rm_stream_create(f->rm, "save", RM_WRITE_REPLACE), "left open", 9));
    assert_ok(rm_stream_write(rm_stream_create(f->rm, "log", RM_WRITE_APPEND), "left open", 9));
    rm_destroy(f->rm);
    f->rm = NULL;
    assert_file_is(f->folder, "saves/save", "headbody");
    assert_file_is(f->folder, "saves/log", "left open");
    assert_int_equal(count_entries(scratch_path(f->folder, "saves")), 2);
}

static void writers_that_differ_in_case_make_one_file(void **state)
{
    fixture *f = with_saves(state);
    rm_stream *upper = rm_stream_create(f->rm, "Save", RM_WRITE_REPLACE);
    rm_stream *lower = rm_stream_create(f->rm, "save", RM_WRITE_REPLACE);
    assert_ok(rm_stream_write(lower, "later", 5));
    assert_ok(rm_stream_close(upper));
    assert_ok(rm_stream_close(lower));
    assert_streams_as(f->rm, "SAVE", "later");
}

static void what_is_appended_and_flushed_is_in_the_file(void **state)
{
    fixture *f = with_saves(state);
    assert_ok(write_text(f, "Log", "1"));
    rm_stream *one = rm_stream_create(f->rm, "log", RM_WRITE_APPEND);
    rm_stream *other = rm_stream_create(f->rm, "log", RM_WRITE_APPEND);
    assert_int_equal(rm_stream_tell(one), 1);
    assert_result(rm_stream_seek(one, 0), RM_ERR_ARGUMENT);
    assert_ok(rm_stream_write(one, "2", 1));
    assert_ok(rm_stream_flush(one));
    assert_ok(rm_stream_write(other, "3", 1));
    assert_streams_as(f->rm, "log", "12");
    assert_ok(rm_stream_close(other));
    assert_ok(rm_stream_write(one, "4", 1));
    rm_stream_discard(one);
    assert_streams_as(f->rm, "log", "123");
}

static uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

/* Sizes and places on both sides of the buffers' edges. */
static void random_writes_reads_and_seeks_agree_with_an_array(void **state)
{
    enum { MOST = 200000 };
    fixture *f = with_saves(state);
    unsigned char *model = malloc(MOST), *piece = malloc(MOST);
    uint32_t seed = 1;
    size_t size = 0, at = 0, got;
    rm_stream *stream = rm_stream_create(f->rm, "file", RM_WRITE_REPLACE);
    for (int step = 0; step < 4000; step++) {
        if (step == 1000) {
            assert_ok(rm_stream_close(stream));
            stream = rm_stream_open(f->rm, "file");
            at = 0;
        }
        if (next_random(&seed) % 6 == 0)
            assert_ok(rm_stream_seek(stream, at = next_random(&seed) % (size + 1)));
        size_t count = next_random(&seed) % ((size_t)1 << next_random(&seed) % 16);
        if (step < 1000) {
            count = count < MOST - at ? count : MOST - at;
            for (size_t i = 0; i < count; i++)
                model[at + i] = (unsigned char)next_random(&seed);
            assert_ok(rm_stream_write(stream, model + at, got = count));
            size = at + count > size ? at + count : size;
        } else {
            assert_ok(rm_stream_read(stream, piece, count, &got));
            assert_int_equal(got, count < size - at ? count : size - at);
            assert_int_equal(memcmp(piece, model + at, got), 0);
        }
        at += got;
        assert_true(rm_stream_tell(stream) == at && rm_stream_size(stream) == size);
    }
    assert_ok(rm_stream_close(stream));
    free(model);
    free(piece);
}

static void each_save_gives_a_new_stamp(void **state)
{
    fixture *f = with_saves(state);
    rm_file_stat stats[6];
    for (size_t i = 0; i < sizeof stats / sizeof *stats; i++) {
        assert_ok(write_text(f, "save", "same"));
        assert_ok(rm_stat(f->rm, "save", &stats[i]));
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_true(stats[earlier].stamp != stats[i].stamp);
    }
}

/* ---- Writes are live ---- */

static bool shows(fixture *f, rm_handle handle, const char *wanted)
{
    const rm_text *text = rm_get(f->rm, handle);
    return text && strcmp(text->chars, wanted) == 0;
}

static void resources_follow_writes_with_no_watcher(void **state)
{
    fixture *f = *state;
    rm_type text = rm_register_text(f->rm);
    scratch_write_text(f->folder, "options", "default");
    mount_writable(f, "saves", (rm_mount_desc){0});
    rm_handle options = fixture_hold(f, rm_acquire(f->rm, text, "options"));
    rm_handle missing = fixture_hold(f, rm_acquire(f->rm, text, "later"));
    assert_ok(write_text(f, "OPTIONS", "mine"));
    UPDATE_UNTIL(f->rm, shows(f, options, "mine"));
    assert_ok(rm_stream_close(rm_stream_create(f->rm, "options", RM_WRITE_REPLACE)));
    UPDATE_UNTIL(f->rm, shows(f, options, ""));
    rm_stream *log = rm_stream_create(f->rm, "options", RM_WRITE_APPEND);
    assert_ok(rm_stream_write(log, "more", 4));
    assert_ok(rm_stream_flush(log));
    UPDATE_UNTIL(f->rm, shows(f, options, "more"));
    assert_ok(rm_stream_close(log));
    assert_ok(rm_rename_file(f->rm, "options", "later"));
    UPDATE_UNTIL(f->rm, shows(f, options, "default") && shows(f, missing, "more"));

    assert_ok(rm_begin_mounts(f->rm));
    assert_ok(write_text(f, "later", "held back"));
    assert_ok(rm_end_mounts(f->rm));
    UPDATE_UNTIL(f->rm, shows(f, missing, "held back"));
}

static void the_next_acquire_of_a_cached_resource_gets_the_new_file(void **state)
{
    fixture *f = with_saves(state);
    rm_type text = rm_register_text(f->rm);
    const char *versions[] = {"one", "two", "six"};
    for (size_t i = 0; i < 3; i++) {
        assert_ok(write_text(f, "save", versions[i]));
        rm_handle handle = rm_acquire(f->rm, text, "save");
        assert_true(shows(f, handle, versions[i]));
        assert_ok(rm_release(f->rm, handle));
    }
}

typedef struct tally {
    size_t reloads, music_changes, mark_changes;
} tally;

static void count_event(rm_manager *rm, const rm_event *event, void *user)
{
    (void)rm;
    tally *counts = ((fixture *)user)->user;
    counts->reloads += event->kind == RM_EVENT_RELOADED;
    if (event->kind == RM_EVENT_FILE_CHANGED)
        ++*(strcmp(event->name, "music") == 0 ? &counts->music_changes : &counts->mark_changes);
}

/* Whatever the watcher had to report comes before the mark, or with it. */
static void catch_up(fixture *f, tally *counts)
{
    size_t marks = counts->mark_changes;
    assert_int_equal(rename(scratch_write_text(f->folder, "next", ""), scratch_path(f->folder, "mark")), 0);
    UPDATE_UNTIL(f->rm, counts->mark_changes > marks && rm_update(f->rm, RM_FOREVER) == RM_OK);
}

static void a_change_to_a_streamed_file_sends_one_event(void **state)
{
    fixture *f = *state;
    tally counts = {0};
    f->user = &counts;
    scratch_write_text(f->folder, "music", "first");
    scratch_write_text(f->folder, "mark", "");
    fixture_restart(f, &(rm_config){.on_event = count_event}, &(rm_mount_desc){.watch = true, .writable = true});
    rm_stream *mark = rm_stream_open(f->rm, "mark"), *music = rm_stream_open(f->rm, "music");
    rm_handle text = fixture_hold(f, rm_acquire(f->rm, rm_register_text(f->rm), "music"));

    assert_ok(write_text(f, "music", "written"));
    UPDATE_UNTIL(f->rm, shows(f, text, "written"));
    catch_up(f, &counts);
    assert_true(counts.music_changes == 1 && counts.reloads == 1); /* the watcher doesn't repeat it */
    assert_int_equal(rm_stream_size(music), strlen("first"));

    assert_int_equal(rename(scratch_write_text(f->folder, "next", "edited"), scratch_path(f->folder, "music")), 0);
    UPDATE_UNTIL(f->rm, counts.music_changes >= 2);
    catch_up(f, &counts);
    size_t before = counts.music_changes;
    rm_memory_file mod = TEXT_FILE("music", "mod");
    rm_mount mount = must_mount(rm_mount_memory(f->rm, &mod, 1, NULL));
    catch_up(f, &counts);
    assert_int_equal(counts.music_changes, before + 1);

    assert_ok(rm_stream_close(music));
    assert_ok(rm_unmount(f->rm, mount));
    catch_up(f, &counts);
    assert_int_equal(counts.music_changes, before + 1);
    assert_ok(rm_stream_close(mark));
    fixture_restart(f, NULL, NULL); /* while `counts` still lives */
}

/* ---- A host's source, with one file and only the four functions that writing needs ---- */

typedef struct memory_card {
    char saved[16], pending[16];
    size_t finds, reads, writes;
    bool full;
} memory_card;

static rm_result card_find(const char *name, rm_file_info *info, void *user)
{
    ((memory_card *)user)->finds++;
    info->size = strlen(((memory_card *)user)->saved);
    return strcmp(name, "slot") == 0 ? RM_OK : RM_ERR_NOT_FOUND;
}

static rm_result card_open(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    *file = user;
    return card_find(request->name, info, user);
}

static rm_result card_read(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    ((memory_card *)user)->reads++;
    memcpy(buffer, ((memory_card *)file)->saved + offset, size);
    return RM_OK;
}

static rm_result card_list(const char *folder, bool (*visit)(const char *, uint64_t, void *), void *context, void *user)
{
    (void)folder;
    visit("slot", strlen(((memory_card *)user)->saved), context);
    return RM_OK;
}

static rm_result card_create(const char *name, rm_write_mode mode, uint64_t *size, void **file, void *user)
{
    (void)name, (void)mode;
    *size = 0;
    *file = memset(((memory_card *)user)->pending, 0, sizeof((memory_card *)user)->pending);
    return RM_OK;
}

static rm_result card_write(void *file, uint64_t offset, const void *data, size_t size, void *user)
{
    memory_card *card = user;
    card->writes++;
    if (card->full)
        return rm_fail(RM_ERR_IO, "no blocks are free");
    memcpy((char *)file + offset, data, size);
    return RM_OK;
}

static rm_result card_commit(void *file, void *user)
{
    memcpy(((memory_card *)user)->saved, file, sizeof((memory_card *)user)->saved);
    return RM_OK;
}

static void card_discard(void *file, void *user)
{
    (void)file, (void)user;
}

static void a_hosts_source_is_written_and_read_through_buffers(void **state)
{
    fixture *f = *state;
    memory_card card = {.saved = "old"};
    rm_source_desc source = {
        .label = "the card", .find = card_find, .open = card_open, .read = card_read, .list = card_list, .user = &card};
    source.writer =
        (rm_source_writer){.create = card_create, .write = card_write, .commit = card_commit, .discard = card_discard};
    rm_mount mount = must_mount(rm_mount_source(f->rm, &source, &(rm_mount_desc){.at = "card", .writable = true}));
    rm_handle slot = fixture_hold(f, rm_acquire(f->rm, rm_register_text(f->rm), "card/slot"));

    const char *text = "byte by byte";
    rm_stream *stream = rm_stream_create(f->rm, "card/slot", RM_WRITE_REPLACE);
    for (const char *c = text; *c; c++)
        assert_ok(rm_stream_write(stream, c, 1));
    assert_ok(rm_stream_close(stream));
    assert_int_equal(card.writes, 1);
    UPDATE_UNTIL(f->rm, shows(f, slot, text)); /* although this source's stamps never change */

    card.reads = 0;
    stream = rm_stream_open(f->rm, "card/slot");
    for (char byte; *text; text++)
        assert_true(rm_stream_read(stream, &byte, 1, &(size_t){0}) == RM_OK && byte == *text);
    assert_ok(rm_stream_close(stream));
    assert_int_equal(card.reads, 2); /* the last byte is never read ahead */

    card.finds = 0;
    assert_ok(write_text(f, "card/unread", "byte by byte"));
    assert_ok(rm_update(f->rm, RM_FOREVER));
    assert_int_equal(card.finds, 0); /* no resident resource is looked at */

    card.full = true;
    assert_result(write_text(f, "card/slot", "lost"), RM_ERR_IO);
    assert_contains(rm_last_message(), "no blocks are free");
    assert_string_equal(card.saved, "byte by byte");
    assert_result(rm_remove_file(f->rm, "card/slot"), RM_ERR_UNSUPPORTED);
    assert_ok(rm_unmount(f->rm, mount));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_write_makes_its_folders_and_keeps_the_case_that_the_disk_has),
        WITH_MANAGER(a_write_goes_to_the_highest_writable_mount_that_covers_it),
        WITH_MANAGER(a_name_that_some_system_could_not_store_is_refused),
        WITH_MANAGER(no_link_leads_a_write_out_of_its_mount),
        WITH_MANAGER(files_are_renamed_and_removed_and_empty_folders_too),
        WITH_MANAGER(a_replacing_stream_shows_nothing_until_it_closes),
        WITH_MANAGER(writers_that_differ_in_case_make_one_file),
        WITH_MANAGER(what_is_appended_and_flushed_is_in_the_file),
        WITH_MANAGER(random_writes_reads_and_seeks_agree_with_an_array),
        WITH_MANAGER(each_save_gives_a_new_stamp),
        WITH_EACH_MANAGER(resources_follow_writes_with_no_watcher),
        WITH_EACH_MANAGER(the_next_acquire_of_a_cached_resource_gets_the_new_file),
        WITH_MANAGER(a_change_to_a_streamed_file_sends_one_event),
        WITH_MANAGER(a_hosts_source_is_written_and_read_through_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
