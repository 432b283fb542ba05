/* The tests that every source must pass. */
#include "conformance.h"

#include "files.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define LARGE_SIZE ((size_t)1200007) /* several chunks of any archive, and a multiple of nothing */
#define THREADS 4

typedef struct trial {
    const conformance_source *source;
    fixture *f;
    rm_manager *rm;
    unsigned mounts;
    unsigned char *large;
    rm_memory_file large_file;
} trial;

static const rm_memory_file game[] = {
    TEXT_FILE("readme.txt", "read me"),
    TEXT_FILE("Levels/One.lvl", "one"),
    TEXT_FILE("Levels/two.lvl", "two"),
    TEXT_FILE("Levels/bonus/Three.lvl", "three"),
    TEXT_FILE("Levels.txt", "not the folder"),
    TEXT_FILE("ui/logo.dat", "logo"),
    TEXT_FILE("ui/empty.dat", ""),
};

static int start_trial(void **state)
{
    trial *t = calloc(1, sizeof *t);
    assert_non_null(t);
    t->source = *state;
    void *inner = (void *)&worker_counts[2];
    fixture_setup(&inner);
    t->f = inner;
    t->rm = t->f->rm;
    assert_ok(rm_unmount(t->rm, t->f->mount));
    *state = t;
    return 0;
}

static int end_trial(void **state)
{
    trial *t = *state;
    rm_destroy(t->rm);
    t->f->rm = NULL;
    if (t->source->clean_up)
        t->source->clean_up(t->source->user);
    void *inner = t->f;
    free(t->large);
    free(t);
    return fixture_teardown(&inner);
}

static rm_mount try_mount(trial *t, const rm_memory_file *files, size_t count, const rm_mount_desc *desc)
{
    char name[RM_MAX_NAME];
    unsigned number = t->mounts++;
    conformance_files given = {.rm = t->rm, .desc = desc, .files = files, .count = count};
    (void)snprintf(name, sizeof name, "scratch%u", number);
    given.scratch = scratch_make_folder(t->f->folder, name);
    (void)snprintf(name, sizeof name, "files%u", number);
    given.folder = scratch_make_folder(t->f->folder, name);
    for (size_t i = 0; i < count; i++) {
        (void)snprintf(name, sizeof name, "files%u/%s", number, files[i].name);
        scratch_write(t->f->folder, name, files[i].data, files[i].size);
    }
    return t->source->mount(&given, t->source->user);
}

static const rm_mount_desc defaults;

#define MOUNT(t, files, desc) must_mount(try_mount(t, files, COUNT(files), desc))

/* Stretches of noise and of runs, so that a compressor has both kinds of work. */
static rm_mount mount_large_file(trial *t)
{
    t->large = malloc(LARGE_SIZE);
    assert_non_null(t->large);
    uint32_t random = 1;
    for (size_t i = 0; i < LARGE_SIZE; i++) {
        random = random * 1664525 + 1013904223;
        t->large[i] = (unsigned char)(i / 50000 % 2 ? random >> 24 : i / 100);
    }
    t->large_file = (rm_memory_file){"movies/intro.bin", t->large, LARGE_SIZE};
    return must_mount(try_mount(t, &t->large_file, 1, &defaults));
}

static void every_file_reads_as_it_was_given(void **state)
{
    trial *t = *state;
    MOUNT(t, game, &defaults);
    for (size_t i = 0; i < COUNT(game); i++)
        assert_streams_as(t->rm, game[i].name, game[i].data);
}

static void every_spelling_of_a_name_finds_its_file(void **state)
{
    trial *t = *state;
    MOUNT(t, game, &defaults);
    const char *spellings[] = {"levels/bonus/three.lvl",     "LEVELS/BONUS/THREE.LVL",
                               "Levels\\bonus\\Three.lvl",   "/Levels//bonus/Three.lvl",
                               "./levels/./Bonus/three.lvl", "ui/../levels/bonus/three.lvl"};
    for (size_t i = 0; i < COUNT(spellings); i++)
        assert_streams_as(t->rm, spellings[i], "three");
}

static void odd_characters_are_ordinary(void **state)
{
    static const rm_memory_file odd[] = {
        TEXT_FILE("with space/a b.txt", "1"),
        TEXT_FILE("copy (2).txt", "2"),
        TEXT_FILE("[hd]/#1 & 100%.txt", "3"),
        TEXT_FILE(".hidden/.file", "4"),
        TEXT_FILE("caf\xC3\xA9/\xE6\x97\xA5.txt", "5"),
        TEXT_FILE("a..b/c+d", "6"),
        TEXT_FILE("tile(3)", "7"),
    };
    trial *t = *state;
    MOUNT(t, odd, &defaults);
    for (size_t i = 0; i < COUNT(odd); i++)
        assert_streams_as(t->rm, odd[i].name, odd[i].data);
    assert_int_equal(count_listed(t->rm, NULL), COUNT(odd));
    assert_open_fails(t->rm, "CAF\xC3\x89/\xE6\x97\xA5.txt", RM_ERR_NOT_FOUND); /* only ASCII is folded */
}

static void only_the_whole_name_of_a_file_is_found(void **state)
{
    trial *t = *state;
    MOUNT(t, game, &defaults);
    const char *absent[] = {"absent.txt",  "Levels",  "Levels/bonus",      "readme.tx",
                            "readme.txts", "One.lvl", "readme.txt/inside", "Level/One.lvl"};
    for (size_t i = 0; i < COUNT(absent); i++) {
        assert_open_fails(t->rm, absent[i], RM_ERR_NOT_FOUND);
        assert_int_equal(rm_mounts_of(t->rm, absent[i], NULL, 0), 0);
    }
    assert_open_fails(t->rm, "../readme.txt", RM_ERR_NAME);
}

static void a_miss_names_the_mount_and_the_nearest_file(void **state)
{
    trial *t = *state;
    char label[1024];
    assert_true(rm_get_mount_label(t->rm, MOUNT(t, game, &defaults), label, sizeof label) > 0);
    assert_open_fails(t->rm, "ui/logo.dta", RM_ERR_NOT_FOUND);
    if (t->source->fallback) /* which explains a miss in its own words, and gives no hints */
        return;
    assert_contains(rm_last_message(), label);
    assert_contains(rm_last_message(), "did you mean \"ui/logo.dat\"?");
}

static void files_that_differ_only_in_case_are_ambiguous(void **state)
{
    static const rm_memory_file twins[] = {TEXT_FILE("art/Wall.dat", "upper"), TEXT_FILE("art/wall.dat", "lower"),
                                           TEXT_FILE("art/floor.dat", "floor")};
    trial *t = *state;
    scratch_write_text(t->f->folder, "probe", "");
    FILE *folded = fopen(scratch_path(t->f->folder, "PROBE"), "rb");
    if (folded && fclose(folded) == 0)
        skip_because("this file system ignores letter case");

    rm_mount mount = try_mount(t, twins, COUNT(twins), &defaults);
    if (t->source->refuses_case_twins) {
        assert_int_equal(mount.bits, 0);
        assert_result(rm_last_result(), RM_ERR_AMBIGUOUS);
    } else {
        must_mount(mount);
        assert_streams_as(t->rm, "art/floor.dat", "floor");
        assert_int_equal(count_listed(t->rm, NULL), 2);
        assert_open_fails(t->rm, "ART/WALL.DAT", RM_ERR_AMBIGUOUS);
        assert_open_fails(t->rm, "art/wall.dat", RM_ERR_AMBIGUOUS);
    }
    assert_contains(rm_last_message(), "art/Wall.dat");
    assert_contains(rm_last_message(), "art/wall.dat");
}

static void folders_that_differ_only_in_case_are_one(void **state)
{
    static const rm_memory_file split[] = {TEXT_FILE("Art/a.dat", "a"), TEXT_FILE("art/b.dat", "b"),
                                           TEXT_FILE("ART/deep/c.dat", "c")};
    trial *t = *state;
    MOUNT(t, split, &defaults);
    assert_streams_as(t->rm, "art/a.dat", "a");
    assert_streams_as(t->rm, "Art/b.dat", "b");
    assert_streams_as(t->rm, "art/Deep/c.dat", "c");
    assert_int_equal(count_listed(t->rm, "art/*"), 2);
    assert_int_equal(count_listed(t->rm, "aRt/**"), 3);
}

static void a_listing_is_sorted_and_keeps_to_its_glob(void **state)
{
    trial *t = *state;
    MOUNT(t, game, &defaults);
    assert_lists(t->rm, NULL,
                 "Levels.txt Levels/bonus/Three.lvl Levels/One.lvl Levels/two.lvl readme.txt ui/empty.dat ui/logo.dat");
    assert_lists(t->rm, "*", "Levels.txt readme.txt");
    assert_lists(t->rm, "levels/*.LVL", "Levels/One.lvl Levels/two.lvl");
    assert_lists(t->rm, "LEVELS\\**\\t*", "Levels/bonus/Three.lvl Levels/two.lvl");
    assert_lists(t->rm, "ui/l?go.dat", "ui/logo.dat");
    assert_lists(t->rm, "absent/**", "");
}

static bool keep_first_entry(const rm_entry *entry, void *user)
{
    rm_entry *first = user;
    first->size += entry->size;
    first->mount = entry->mount;
    return false;
}

static void a_listing_gives_sizes_and_stops_when_told(void **state)
{
    trial *t = *state;
    rm_mount mount = MOUNT(t, game, &defaults);
    rm_entry first = {0};
    assert_ok(rm_list(t->rm, NULL, keep_first_entry, &first));
    assert_int_equal(first.size, strlen("not the folder"));
    assert_int_equal(first.mount.bits, mount.bits);
}

static void a_source_with_no_files_mounts_empty(void **state)
{
    trial *t = *state;
    must_mount(try_mount(t, NULL, 0, &defaults));
    assert_lists(t->rm, NULL, "");
    assert_open_fails(t->rm, "anything", RM_ERR_NOT_FOUND);
}

static void a_mount_point_is_put_before_every_name(void **state)
{
    trial *t = *state;
    MOUNT(t, game, &(rm_mount_desc){.at = "/DLC\\winter/"});
    assert_streams_as(t->rm, "dlc/Winter/readme.txt", "read me");
    assert_open_fails(t->rm, "readme.txt", RM_ERR_NOT_FOUND);
    assert_open_fails(t->rm, "dlc/winter", RM_ERR_NOT_FOUND);
    assert_lists(t->rm, "dlc/winter/ui/l*", "DLC/winter/ui/logo.dat");
    assert_lists(t->rm, "dlc/*/*.txt", "DLC/winter/Levels.txt DLC/winter/readme.txt");
    assert_lists(t->rm, "ui/**", "");
}

static void the_higher_of_two_mounts_wins_name_by_name(void **state)
{
    static const rm_memory_file mod[] = {TEXT_FILE("UI/Logo.dat", "modded")};
    trial *t = *state;
    rm_mount upper = MOUNT(t, mod, &(rm_mount_desc){.priority = 1});
    rm_mount lower = MOUNT(t, game, &defaults);
    assert_streams_as(t->rm, "ui/logo.dat", "modded");
    assert_streams_as(t->rm, "readme.txt", "read me");
    assert_lists(t->rm, "ui/*", "ui/empty.dat UI/Logo.dat");
    rm_mount having[2];
    assert_int_equal(rm_mounts_of(t->rm, "ui/logo.dat", having, 2), 2);
    assert_int_equal(having[0].bits, upper.bits);
    assert_int_equal(having[1].bits, lower.bits);
    assert_ok(rm_unmount(t->rm, upper));
    assert_streams_as(t->rm, "ui/logo.dat", "logo");
}

/* Reads count bytes, or as many as are left. It doesn't assert, so any thread may call it. */
static bool reads_right(const trial *t, rm_stream *stream, size_t count)
{
    unsigned char buffer[30011];
    size_t offset = (size_t)rm_stream_tell(stream);
    size_t got = 0;
    count %= sizeof buffer;
    return rm_stream_read(stream, buffer, count, &got) == RM_OK &&
           got == (count < LARGE_SIZE - offset ? count : LARGE_SIZE - offset) &&
           memcmp(buffer, t->large + offset, got) == 0 && rm_stream_tell(stream) == offset + got;
}

static void a_stream_reads_through_and_seeks_both_ways(void **state)
{
    trial *t = *state;
    mount_large_file(t);
    rm_stream *stream = rm_stream_open(t->rm, t->large_file.name);
    assert_non_null(stream);
    assert_int_equal(rm_stream_size(stream), LARGE_SIZE);
    for (size_t count = 1; rm_stream_tell(stream) < LARGE_SIZE; count += 1777)
        assert_true(reads_right(t, stream, count));

    const size_t offsets[] = {0, LARGE_SIZE - 1, 65535, 1048570, 262144, LARGE_SIZE, 1, LARGE_SIZE - 5000};
    for (size_t i = 0; i < COUNT(offsets); i++) {
        assert_ok(rm_stream_seek(stream, offsets[i]));
        assert_true(reads_right(t, stream, 20000));
    }
    assert_result(rm_stream_seek(stream, LARGE_SIZE + 1), RM_ERR_ARGUMENT);
    rm_stream_close(stream);
}

static void a_stream_outlives_its_mount(void **state)
{
    trial *t = *state;
    rm_mount mount = mount_large_file(t);
    rm_stream *stream = rm_stream_open(t->rm, t->large_file.name);
    assert_non_null(stream);
    assert_ok(rm_unmount(t->rm, mount));
    assert_open_fails(t->rm, t->large_file.name, RM_ERR_NOT_FOUND);
    assert_ok(rm_stream_seek(stream, LARGE_SIZE / 2));
    assert_true(reads_right(t, stream, 20000));
    rm_stream_close(stream);
}

/* Returns its argument if all went well. */
static void *read_the_large_file(void *argument)
{
    const trial *t = argument;
    rm_stream *stream = rm_stream_open(t->rm, t->large_file.name);
    bool right = stream != NULL;
    while (right && rm_stream_tell(stream) < LARGE_SIZE)
        right = reads_right(t, stream, 9001);
    rm_stream_close(stream);
    return right ? argument : NULL;
}

static void several_threads_read_one_file_at_once(void **state)
{
    trial *t = *state;
    mount_large_file(t);
    pthread_t threads[THREADS];
    void *outcomes[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_the_large_file, t), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], &outcomes[i]);
    for (size_t i = 0; i < THREADS; i++)
        assert_non_null(outcomes[i]);
}

static rm_result keep_the_bytes(rm_load *load, void *user)
{
    (void)user;
    rm_bytes *kept = rm_load_alloc(load, sizeof *kept);
    if (!kept)
        return RM_ERR_NO_MEMORY;
    *kept = rm_load_keep_bytes(load);
    rm_load_set_data(load, kept, 0);
    return RM_OK;
}

static void assert_loads_whole(rm_manager *rm, rm_type type, const rm_memory_file *file)
{
    rm_handle handle = rm_acquire(rm, type, file->name);
    assert_ok(rm_status(rm, handle));
    const rm_bytes *kept = rm_get(rm, handle);
    assert_int_equal((uintptr_t)kept->data % 16, 0);
    assert_int_equal(kept->size, file->size);
    assert_memory_equal(kept->data, file->data, file->size);
    assert_ok(rm_release(rm, handle));
}

static rm_type register_bytes(rm_manager *rm)
{
    rm_type type = rm_register_type(rm, &(rm_type_desc){.name = "bytes"});
    assert_ok(rm_register_loader(rm, &(rm_loader_desc){.type = type, .load = keep_the_bytes}));
    return type;
}

static void names_with_one_id_are_two_files(void **state)
{
    trial *t = *state;
    static const rm_memory_file twins[] = {{COLLIDING_NAME_1, "one", 3}, {COLLIDING_NAME_2, "two", 3}};
    rm_type type = register_bytes(t->rm);
    MOUNT(t, twins, &defaults);
    for (size_t i = 0; i < COUNT(twins); i++)
        assert_loads_whole(t->rm, type, &twins[i]);
}

static void a_loader_gets_whole_files_aligned_to_16(void **state)
{
    trial *t = *state;
    rm_type type = register_bytes(t->rm);
    MOUNT(t, game, &defaults);
    for (size_t i = 0; i < COUNT(game); i++)
        assert_loads_whole(t->rm, type, &game[i]);
    mount_large_file(t);
    assert_loads_whole(t->rm, type, &t->large_file);
}

static bool count_and_stop(const char *child, const rm_file_stat *stat, void *count)
{
    (void)child, (void)stat;
    ++*(size_t *)count;
    return false;
}

static void files_and_folders_are_described_and_listed(void **state)
{
    trial *t = *state;
    rm_mount mount = MOUNT(t, game, &(rm_mount_desc){.at = "a/b"});
    assert_children(t->rm, "", "a/");
    assert_children(t->rm, "A/B", "Levels/ Levels.txt readme.txt ui/");
    assert_children(t->rm, "a/b/levels/", "bonus/ One.lvl two.lvl");

    rm_file_stat stat, opened;
    assert_ok(rm_stat(t->rm, "a/b/LEVELS/bonus/three.lvl", &stat));
    assert_true(stat.size == 5 && !stat.is_folder && !stat.cooked && stat.mount.bits == mount.bits);
    rm_stream *stream = rm_stream_open(t->rm, "a/b/levels/bonus/three.lvl");
    assert_ok(rm_stream_stat(stream, &opened));
    assert_ok(rm_stream_close(stream));
    assert_true(opened.size == stat.size && opened.stamp == stat.stamp && opened.mount.bits == mount.bits);
    char *whole = rm_read_file(t->rm, "a/b/ui/empty.dat", NULL);
    assert_string_equal(whole, "");
    rm_free_file(t->rm, whole);

    size_t count = 0;
    const char *absent[] = {"a/b/Level", "a/b/levels/bonus/x", "a/b/readme.txt/x", "a/c", "b"};
    for (size_t i = 0; i < COUNT(absent); i++) {
        assert_result(rm_stat(t->rm, absent[i], &stat), RM_ERR_NOT_FOUND);
        assert_result(rm_list_folder(t->rm, absent[i], count_and_stop, &count), RM_ERR_NOT_FOUND);
    }
    assert_result(rm_list_folder(t->rm, "a/b/readme.txt", count_and_stop, &count), RM_ERR_NOT_FOUND);
    assert_ok(rm_list_folder(t->rm, "a/b", count_and_stop, &count));
    assert_int_equal(count, 1);
}

static void a_root_shows_only_that_folder(void **state)
{
    trial *t = *state;
    MOUNT(t, game, (&(rm_mount_desc){.root = "levels\\", .at = "dlc"}));
    assert_streams_as(t->rm, "dlc/one.lvl", "one");
    assert_streams_as(t->rm, "dlc/bonus/three.lvl", "three");
    assert_open_fails(t->rm, "dlc/readme.txt", RM_ERR_NOT_FOUND);
    assert_open_fails(t->rm, "dlc/Levels/One.lvl", RM_ERR_NOT_FOUND);
    assert_open_fails(t->rm, "dlc/../readme.txt", RM_ERR_NOT_FOUND);
    assert_lists(t->rm, NULL, "dlc/bonus/Three.lvl dlc/One.lvl dlc/two.lvl");
    assert_lists(t->rm, "dlc/bonus/*", "dlc/bonus/Three.lvl");
    assert_children(t->rm, "dlc", "bonus/ One.lvl two.lvl");
}

static void a_root_that_is_no_folder_of_the_source_is_refused(void **state)
{
    trial *t = *state;
    assert_int_equal(try_mount(t, game, COUNT(game), &(rm_mount_desc){.root = "../up"}).bits, 0);
    assert_result(rm_last_result(), RM_ERR_NAME);
    if (t->source->fallback) { /* which may not know its files yet, so each miss names the root */
        MOUNT(t, game, &(rm_mount_desc){.root = "Level"});
        assert_open_fails(t->rm, "One.lvl", RM_ERR_NOT_FOUND);
        assert_contains(rm_last_message(), "root Level/");
        return;
    }
    const char *roots[] = {"Level", "readme.txt", "Levels/absent"};
    for (size_t i = 0; i < COUNT(roots); i++) {
        assert_int_equal(try_mount(t, game, COUNT(game), &(rm_mount_desc){.root = roots[i]}).bits, 0);
        assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
        assert_contains(rm_last_message(), roots[i]);
        assert_contains(rm_last_message(), "root");
    }
}

static void a_miss_names_an_extra_top_folder(void **state)
{
    static const rm_memory_file wrapped[] = {TEXT_FILE("MyMod-1.2/data/ui/logo.dat", "logo"),
                                             TEXT_FILE("MyMod-1.2/readme.txt", "read me")};
    trial *t = *state;
    if (t->source->fallback) /* which gives no hints */
        return;
    MOUNT(t, wrapped, &(rm_mount_desc){.at = "mod"});
    assert_open_fails(t->rm, "mod/ui/logo.dat", RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), "root = \"MyMod-1.2/data\"");
    assert_open_fails(t->rm, "mod/i/logo.dat", RM_ERR_NOT_FOUND);
    assert_null(strstr(rm_last_message(), "top folder"));
}

#if RMI_HAS_UNICODE
static void composed_and_decomposed_spellings_are_one_name(void **state)
{
    static const rm_memory_file accented[] = {
        TEXT_FILE("ch" A_COMPOSED "teau.txt", "composed"),
        TEXT_FILE("caf" E_DECOMPOSED "/th" E_DECOMPOSED ".txt", "decomposed"),
    };
    trial *t = *state;
    MOUNT(t, accented, &defaults);
    assert_streams_as(t->rm, "ch" A_COMPOSED "teau.txt", "composed");
    assert_streams_as(t->rm, "CH" A_COMPOSED "TEAU.txt", "composed");
    assert_streams_as(t->rm, "ch" A_DECOMPOSED "teau.txt", "composed");
    assert_streams_as(t->rm, "caf" E_COMPOSED "/th" E_COMPOSED ".txt", "decomposed");
    assert_streams_as(t->rm, "caf" E_DECOMPOSED "/TH" E_COMPOSED ".txt", "decomposed");
    assert_open_fails(t->rm, "caf" E_COMPOSED "/the.txt", RM_ERR_NOT_FOUND);
    assert_lists(t->rm, "caf" E_COMPOSED "/th?.txt", accented[1].name);
    assert_lists(t->rm, "ch" A_DECOMPOSED "*", accented[0].name);
    assert_children(t->rm, "", "caf" E_DECOMPOSED "/ ch" A_COMPOSED "teau.txt");
    assert_children(t->rm, "caf" E_COMPOSED, "th" E_DECOMPOSED ".txt");

    MOUNT(t, accented, (&(rm_mount_desc){.root = "caf" E_COMPOSED, .at = A_DECOMPOSED}));
    assert_streams_as(t->rm, A_COMPOSED "/th" E_COMPOSED ".txt", "decomposed");
    assert_int_equal(count_listed(t->rm, A_COMPOSED "/*"), 1);
}

static void a_name_may_be_stored_in_neither_normal_form(void **state)
{
    /* A file from a Mac in a folder from elsewhere, and an ideograph that normalising replaces by U+795E. */
    static const rm_memory_file mixed[] = {TEXT_FILE("caf" E_COMPOSED "/th" E_DECOMPOSED ".txt", "mixed"),
                                           TEXT_FILE("\xEF\xA8\x99.txt", "ideograph")};
    trial *t = *state;
    MOUNT(t, mixed, &defaults);
    assert_streams_as(t->rm, mixed[0].name, "mixed");
    assert_streams_as(t->rm, "caf" E_DECOMPOSED "/th" E_COMPOSED ".txt", "mixed");
    assert_streams_as(t->rm, mixed[1].name, "ideograph");
    assert_streams_as(t->rm, "\xE7\xA5\x9E.txt", "ideograph");
}
#endif

int run_conformance(const conformance_source *source)
{
#define TRIAL(test) cmocka_unit_test_prestate_setup_teardown(test, start_trial, end_trial, (void *)source)
    const struct CMUnitTest tests[] = {
        TRIAL(every_file_reads_as_it_was_given),
        TRIAL(every_spelling_of_a_name_finds_its_file),
        TRIAL(odd_characters_are_ordinary),
        TRIAL(only_the_whole_name_of_a_file_is_found),
        TRIAL(a_miss_names_the_mount_and_the_nearest_file),
        TRIAL(files_that_differ_only_in_case_are_ambiguous),
        TRIAL(folders_that_differ_only_in_case_are_one),
        TRIAL(a_listing_is_sorted_and_keeps_to_its_glob),
        TRIAL(a_listing_gives_sizes_and_stops_when_told),
        TRIAL(a_source_with_no_files_mounts_empty),
        TRIAL(a_mount_point_is_put_before_every_name),
        TRIAL(the_higher_of_two_mounts_wins_name_by_name),
        TRIAL(a_stream_reads_through_and_seeks_both_ways),
        TRIAL(a_stream_outlives_its_mount),
        TRIAL(several_threads_read_one_file_at_once),
        TRIAL(names_with_one_id_are_two_files),
        TRIAL(a_loader_gets_whole_files_aligned_to_16),
        TRIAL(files_and_folders_are_described_and_listed),
        TRIAL(a_root_shows_only_that_folder),
        TRIAL(a_root_that_is_no_folder_of_the_source_is_refused),
        TRIAL(a_miss_names_an_extra_top_folder),
#if RMI_HAS_UNICODE
        TRIAL(composed_and_decomposed_spellings_are_one_name),
        TRIAL(a_name_may_be_stored_in_neither_normal_form),
#endif
    };
    print_message("Conformance of %s\n", source->name);
    return cmocka_run_group_tests_name(source->name, tests, NULL, NULL);
}
