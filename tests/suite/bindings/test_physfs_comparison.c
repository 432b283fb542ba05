/* Runs random sequences of calls on the real PhysicsFS and on examples/physfs, which must answer alike.
 *
 * Each library plays the same seed in a folder of its own, and writes a line for each call. The sequences stay clear of
 * the differences that docs/physfs.md lists: names keep their letter case, there are no links, a file is flushed before
 * others look at it, and it has one writer or some readers at a time. */
#include "archives.h"

#include <dlfcn.h>
#include <physfs.h>
#include <unistd.h>

#define SEEDS 6 /* each save waits for the disk */
#define LONG_SEEDS 1000
#define STEPS 400
#define HANDLES 4

/* Calls a function of the library that is being played. */
#define CALL(name) ((__typeof__(&PHYSFS_##name))function_of(p, "PHYSFS_" #name))

typedef struct handle {
    PHYSFS_File *file;
    const char *name; /* canonical */
    bool writes;
    int64_t length;
} handle;

typedef struct player {
    void *library;
    uint64_t seed;
    byte_buffer lines;
    handle handles[HANDLES];
} player;

static const char *const sources[] = {"one", "two", "saves", "deflated.zip", "stored.zip", "missing", "one/a.txt"};
static const char *const points[] = {NULL, NULL, "/", "maps", "/mods/hd/"};
static const char *const files[] = {"a.txt",       "b.txt",     "Zebra.txt", "maps/1.map",    "maps/2.map",
                                    "maps/deep/x", "new/c.txt", "größe (1)", "mods/hd/a.txt", "mods/hd/maps/1.map",
                                    "maps/a.txt"};
static const char *const folders[] = {"",       "maps", "maps/deep", "empty",    "new",
                                      "new/er", "mods", "mods/hd",   "maps/maps"};
static const char *const bad_names[] = {"../a.txt", "maps/../a.txt", "./a.txt", "maps\\1.map", "c:a.txt"};

#define PICK(list) (list)[roll(&p->seed, COUNT_OF(list))]

static void (*function_of(const player *p, const char *name))(void)
{
    void (*function)(void);
    void *address = dlsym(p->library, name);
    assert_non_null(address);
    memcpy(&function, &address, sizeof function);
    return function;
}

static void RM_PRINTF(2, 3) note(player *p, const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    buffer_append(&p->lines, line, strlen(line));
}

/* After a success, the real library may have left any code behind. It sets none for a name that no mount covers. */
static bool note_outcome(player *p, const char *call, const char *argument, bool succeeded)
{
    PHYSFS_ErrorCode code = CALL(getLastErrorCode)();
    if (code == PHYSFS_ERR_OK)
        code = PHYSFS_ERR_NOT_FOUND;
    note(p, "\n%s(%s): %s", call, argument ? argument : "NULL", succeeded ? "ok" : CALL(getErrorByCode)(code));
    return succeeded;
}

static void note_list(player *p, char **list)
{
    for (char **item = list; item && *item; item++)
        note(p, " [%s]", *item);
    CALL(freeList)(list);
}

static const char *any_name(player *p)
{
    size_t kind = roll(&p->seed, 12);
    return kind == 0 ? PICK(bad_names) : kind < 5 ? PICK(folders) : PICK(files);
}

/* With the slashes that PhysicsFS ignores, now and then. It is valid until the next call. */
static const char *spell(player *p, const char *name)
{
    static char spelling[128];
    snprintf(spelling, sizeof spelling, "%s%s%s", roll(&p->seed, 4) ? "" : "/", name, roll(&p->seed, 8) ? "" : "/");
    return spelling;
}

/* ---- The moves ---- */

static void change_mounts(player *p)
{
    const char *source = PICK(sources), *point = PICK(points);
    if (roll(&p->seed, 3) == 0) {
        note_outcome(p, "unmount", source, CALL(unmount)(source));
    } else {
        int append = (int)roll(&p->seed, 2);
        note_outcome(p, "mount", source, CALL(mount)(source, point, append));
    }
    const char *mounted_at = CALL(getMountPoint)(source);
    note(p, " at %s;", mounted_at ? mounted_at : "none");
    note_list(p, CALL(getSearchPath)());
}

static void change_write_folder(player *p)
{
    const char *folder = roll(&p->seed, 8) ? "saves" : roll(&p->seed, 2) ? "missing" : NULL;
    note_outcome(p, "setWriteDir", folder, CALL(setWriteDir)(folder));
    note(p, " %s", CALL(getWriteDir)() ? CALL(getWriteDir)() : "none");
}

static void ask_about_a_name(player *p)
{
    const char *name = spell(p, any_name(p)), *real = CALL(getRealDir)(name);
    note(p, "\n%s: exists %d in %s", name, CALL(exists)(name) != 0, real ? real : "none");
    PHYSFS_Stat stat;
    CALL(getLastErrorCode)();
    if (note_outcome(p, "stat", name, CALL(stat)(name, &stat)))
        note(p, " type %d, %lld bytes", (int)stat.filetype,
             stat.filetype == PHYSFS_FILETYPE_REGULAR ? stat.filesize : 0);
}

static void list_a_folder(player *p)
{
    const char *name = spell(p, any_name(p));
    char **list = CALL(enumerateFiles)(name);
    note(p, "\nenumerateFiles(%s): %s", name, list ? "ok" : "failed");
    note_list(p, list);
}

/* Mount points give a file other names, so this compares only their last parts. */
static bool is_in_use(const player *p, const char *name, bool by_writers_only)
{
    for (const handle *h = p->handles; h < p->handles + HANDLES; h++) {
        if (h->file && (h->writes || !by_writers_only) && strcmp(basename(h->name), basename(name)) == 0)
            return true;
    }
    return false;
}

static void make_or_delete(player *p)
{
    const char *name = any_name(p);
    if (roll(&p->seed, 2)) {
        name = spell(p, PICK(folders));
        note_outcome(p, "mkdir", name, CALL(mkdir)(name));
    } else if (*name && !is_in_use(p, name, false)) {
        note_outcome(p, "delete", name, CALL(delete)(name));
    }
}

static void open_a_file(player *p, handle *h)
{
    const char *name = roll(&p->seed, 12) ? PICK(files) : PICK(bad_names);
    size_t mode = roll(&p->seed, 5);
    if (is_in_use(p, name, mode > 1))
        return;
    *h = (handle){.name = name, .writes = mode <= 1};
    h->file = (mode == 0 ? CALL(openWrite) : mode == 1 ? CALL(openAppend) : CALL(openRead))(spell(p, name));
    if (note_outcome(p, mode == 0 ? "openWrite" : mode == 1 ? "openAppend" : "openRead", name, h->file != NULL))
        h->length = CALL(fileLength)(h->file);
}

static void use_a_file_once(player *p, handle *h)
{
    static uint8_t bytes[30000];
    size_t size = roll(&p->seed, roll(&p->seed, 4) ? 20 : sizeof bytes), move = roll(&p->seed, 8);
    PHYSFS_uint32 number = 0;
    if (move < 2) {
        note(p, "\nseek: %d", CALL(seek)(h->file, roll(&p->seed, (size_t)h->length + 1)));
    } else if (move == 2 && h->writes) {
        note(p, "\nwriteUBE32: %d", CALL(writeUBE32)(h->file, (PHYSFS_uint32)roll(&p->seed, UINT32_MAX)));
    } else if (move == 2) {
        int succeeded = CALL(readULE32)(h->file, &number);
        note(p, "\nreadULE32: %d %u", succeeded, number);
    } else if (h->writes != (move == 3)) { /* move 3 does what the file is not open for */
        memset(bytes, (int)roll(&p->seed, 256), size);
        note_outcome(p, "writeBytes", h->name, CALL(writeBytes)(h->file, bytes, size) == (PHYSFS_sint64)size);
    } else {
        PHYSFS_sint64 got = CALL(readBytes)(h->file, bytes, size);
        note_outcome(p, "readBytes", h->name, got >= 0);
        for (PHYSFS_sint64 i = 0; i < got; i++)
            number = number * 31 + bytes[i];
        note(p, " %lld bytes, sum %u", got, number);
    }
    h->length = CALL(fileLength)(h->file);
    note(p, "; at %lld of %lld, eof %d", CALL(tell)(h->file), (long long)h->length, CALL(eof)(h->file) != 0);
}

static void use_a_handle(player *p)
{
    handle *h = &p->handles[roll(&p->seed, HANDLES)];
    if (!h->file)
        open_a_file(p, h);
    if (!h->file)
        return;
    for (size_t uses = roll(&p->seed, 6); uses > 0; uses--)
        use_a_file_once(p, h);
    if (roll(&p->seed, 3)) {
        note_outcome(p, "close", h->name, CALL(close)(h->file));
        h->file = NULL;
    } else {
        note_outcome(p, "flush", h->name, CALL(flush)(h->file));
    }
}

/* ---- A game ---- */

static void make_sources(scratch_folder *folder, uint64_t seed)
{
    scratch_make_folder(folder, "saves");
    scratch_make_folder(folder, "two/empty");
    scratch_write_text(folder, "one/a.txt", "not an archive");
    uint8_t *prose = make_prose(100000, seed);
    zip_builder zips[2] = {0};
    zip_add(&zips[0], (zip_item){"empty/"});
    zip_add(&zips[1], (zip_item){"mods/"}); /* PhysicsFS refuses a zip with no entries */
    for (size_t i = 1; i < COUNT_OF(files); i++) {
        for (size_t source = 0; source < 4; source++) {
            char path[128];
            size_t size = 1 + roll(&seed, roll(&seed, 3) ? 100 : 99000);
            snprintf(path, sizeof path, "%s/%s", sources[source % 2], files[i]);
            if (roll(&seed, 2))
                continue;
            if (source < 2)
                scratch_write(folder, path, prose + source, size);
            else
                zip_add(&zips[source - 2],
                        (zip_item){files[i], prose + source, size, source == 2 ? ZIP_DEFLATE : ZIP_STORED});
        }
    }
    for (size_t i = 0; i < 2; i++) {
        byte_buffer made = zip_finish(&zips[i]);
        scratch_write(folder, sources[3 + i], made.bytes, made.size);
        free(made.bytes);
    }
    free(prose);
}

static char *play(void *library, uint64_t seed)
{
    static void (*const moves[])(player *) = {change_mounts, change_mounts, ask_about_a_name, ask_about_a_name,
                                              list_a_folder, list_a_folder, make_or_delete,   use_a_handle,
                                              use_a_handle,  use_a_handle};
    player *p = &(player){.library = library, .seed = seed};
    scratch_folder *folder = scratch_create();
    make_sources(folder, seed);
    assert_int_equal(chdir(scratch_root(folder)), 0);
    assert_true(CALL(init)("/bin/game"));
    for (int step = 0; step < STEPS; step++) {
        CALL(getLastErrorCode)();
        (step % 40 == 5 ? change_write_folder : PICK(moves))(p);
    }
    assert_true(CALL(deinit)());

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char path[128];
        snprintf(path, sizeof path, "saves/%s", files[i]);
        size_t size = 0;
        char *saved = scratch_exists(folder, path) ? slurp_file(path, &size) : NULL;
        uint32_t sum = 0;
        for (size_t at = 0; at < size; at++)
            sum = sum * 31 + (uint8_t)saved[at];
        note(p, "\non disk, %s: %d, %zu bytes, sum %u", path, saved != NULL, size, sum);
        free(saved);
    }
    assert_int_equal(chdir("/"), 0);
    scratch_destroy(folder);
    buffer_append(&p->lines, "", 1);
    return (char *)p->lines.bytes;
}

static void assert_same_lines(const char *real, const char *ours, uint64_t seed)
{
    size_t at = 0;
    while (real[at] && real[at] == ours[at])
        at++;
    if (real[at] == ours[at])
        return;
    while (at > 0 && real[at] != '\n')
        at--;
    size_t context = at < 700 ? at : 700;
    fail_msg("seed %llu, after%.*s\nPhysicsFS: %.*s\nours:      %.*s", (unsigned long long)seed, (int)context,
             real + at - context, (int)strcspn(real + at + 1, "\n"), real + at + 1, (int)strcspn(ours + at + 1, "\n"),
             ours + at + 1);
}

static void *open_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        fail_msg("%s", dlerror());
    return library;
}

static void random_sequences_agree(void **state)
{
    (void)state;
    void *real = open_library(REAL_PHYSFS), *ours = open_library(OUR_PHYSFS);
    assert_ptr_not_equal(dlsym(real, "PHYSFS_init"), dlsym(ours, "PHYSFS_init"));
    for (uint64_t seed = 1; seed <= (wants_long_tests() ? LONG_SEEDS : SEEDS); seed++) {
        char *expected = play(real, seed), *actual = play(ours, seed);
        assert_same_lines(expected, actual, seed);
        assert_contains(actual, " bytes, sum");
        free(expected);
        free(actual);
    }
}

/* ---- What needs no files ---- */

static void note_units(player *p, const void *units, size_t size)
{
    for (size_t i = 0; i < size; i++)
        note(p, "%02x", ((const uint8_t *)units)[i]);
    note(p, "\n");
}

static char *play_with_text(void *library)
{
    player *p = &(player){.library = library};
    for (int code = -1; code <= PHYSFS_ERR_APP_CALLBACK + 1; code++) {
        const char *message = CALL(getErrorByCode)((PHYSFS_ErrorCode)code);
        note(p, "%s\n", message ? message : "NULL");
    }
    const char *const texts[] = {"", "Straße", "STRASSE", "straßf", "ΣΊΣΥΦΟΣ", "σίσυφος", "ソード", "ǅ"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        for (size_t room = 4; room <= 40; room += 12) {
            PHYSFS_uint32 wide[10] = {0};
            PHYSFS_uint16 narrow[20] = {0};
            char back[3][40] = {""};
            CALL(utf8ToUcs4)(texts[i], wide, room);
            CALL(utf8ToUtf16)(texts[i], narrow, room);
            CALL(utf8FromUcs4)(wide, back[0], sizeof back[0]);
            CALL(utf8FromUcs2)(narrow, back[1], sizeof back[1]);
            CALL(utf8FromLatin1)(texts[i], back[2], sizeof back[2]);
            note_units(p, wide, sizeof wide);
            note_units(p, narrow, sizeof narrow);
            note_units(p, back, sizeof back);
        }
        for (size_t k = 0; k < COUNT_OF(texts); k++)
            note(p, "%s %s: %d\n", texts[i], texts[k], CALL(utf8stricmp)(texts[i], texts[k]));
    }
    note(p, "%x %llx\n", CALL(swapUBE16)(0x1234), CALL(swapULE64)(CALL(swapUBE64)(0x0102030405060708)));
    buffer_append(&p->lines, "", 1);
    return (char *)p->lines.bytes;
}

static void messages_and_text_agree(void **state)
{
    (void)state;
    char *expected = play_with_text(open_library(REAL_PHYSFS)), *actual = play_with_text(open_library(OUR_PHYSFS));
    assert_same_lines(expected, actual, 0);
    free(expected);
    free(actual);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_sequences_agree),
        cmocka_unit_test(messages_and_text_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
