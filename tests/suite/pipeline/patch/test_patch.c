/* Patches give the new pack byte for byte, stay small, and harm nothing when they fail. */
#include "dice.h"
#include "support.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "pipeline/patch/patch_format.h"
#include "sources/pack/pack_format.h"

#define KIB ((size_t)1 << 10)
#define MOST_FILES 1024
#define OLD scratch_path(disk, "old.rmpak")
#define NEW scratch_path(disk, "new.rmpak")
#define PATCH scratch_path(disk, "update.rmpatch")
#define OUT scratch_path(disk, "out.rmpak")

/* The files of a game, which a test edits between two packs. */
static struct {
    rm_memory_file files[MOST_FILES];
    char names[MOST_FILES][32];
    size_t count;
    uint64_t seed;
} game;

/* Words compress about as well as a level does. Noise does not compress at all. */
static char *random_text(size_t size, bool noise)
{
    static const char *const words[] = {"(tile ", "grass ", "water ", "12 ", "407 ", "(enemy ", ")\n", "x ", "door "};
    char *text = malloc(size + 1);
    assert_non_null(text);
    for (size_t at = 0; at < size;) {
        if (noise)
            text[at++] = (char)roll(&game.seed, 256);
        for (const char *c = noise ? "" : words[roll(&game.seed, 9)]; *c && at < size; c++)
            text[at++] = *c;
    }
    return text;
}

static size_t add_file(const char *folder, size_t size, bool noise)
{
    size_t i = game.count++;
    (void)snprintf(game.names[i], sizeof game.names[i], "%s/file%zu", folder, i);
    game.files[i] = (rm_memory_file){.name = game.names[i], .data = random_text(size, noise), .size = size};
    return i;
}

/* Replaces `removed` bytes at an offset by `added` new ones. */
static void splice(size_t file, size_t at, size_t removed, size_t added)
{
    rm_memory_file *f = &game.files[file];
    char *data = malloc(f->size - removed + added + 1), *fresh = random_text(added, true);
    assert_non_null(data);
    memcpy(data, f->data, at);
    memcpy(data + at, fresh, added);
    memcpy(data + at + added, (const char *)f->data + at + removed, f->size - at - removed);
    free(fresh);
    free((void *)f->data);
    f->data = data;
    f->size += added - removed;
}

static void move_file(size_t file, const char *folder)
{
    (void)snprintf(game.names[file], sizeof game.names[file], "%s/file%zu", folder, file);
}

static int setup(void **state)
{
    game.count = 0;
    game.seed = 1;
    return scratch_setup(state);
}

static int teardown(void **state)
{
    for (size_t i = 0; i < game.count; i++)
        free((void *)game.files[i].data);
    return scratch_teardown(state);
}

static void build(const char *path, rm_codec codec)
{
    rm_pack_desc desc = {.files = game.files, .file_count = game.count, .codec = codec, .threads = 1};
    assert_ok(rm_pack_build(path, &desc, NULL));
}

static void assert_same_bytes(const char *actual, const char *expected)
{
    size_t actual_size, expected_size;
    char *a = slurp_file(actual, &actual_size), *b = slurp_file(expected, &expected_size);
    assert_int_equal(actual_size, expected_size);
    assert_int_equal(memcmp(a, b, actual_size), 0);
    free(a);
    free(b);
}

/* Returns the patch's size. */
static size_t round_trip(scratch_folder *disk, const char *old, const rm_patch_desc *desc)
{
    assert_ok(rm_patch_create(old, NEW, PATCH, desc));
    assert_ok(rm_patch_apply(old, PATCH, OUT, desc));
    assert_same_bytes(OUT, NEW);
    size_t size;
    free(slurp_file(PATCH, &size));
    return size;
}

/* ---- Results and sizes ---- */

static void edit_at_random(void)
{
    size_t file = roll(&game.seed, game.count), size = game.files[file].size, at = roll(&game.seed, size + 1);
    switch (roll(&game.seed, 6)) {
    case 0:
        add_file(roll(&game.seed, 2) ? "a" : "z", roll(&game.seed, 3000), roll(&game.seed, 2));
        break;
    case 1:
        move_file(file, roll(&game.seed, 2) ? "b" : "y");
        break;
    case 2:
        splice(file, 0, size, 0);
        break;
    case 3: { /* a copy, which shares its chunks */
        size_t copy = add_file("copies", size, true);
        memcpy((void *)game.files[copy].data, game.files[file].data, size);
        break;
    }
    default:
        splice(file, at, roll(&game.seed, size - at + 1) % 100, roll(&game.seed, 100));
    }
}

static void random_edits_and_changes_of_codec_give_the_new_pack_exactly(void **state)
{
    scratch_folder *disk = *state;
    add_file("big", 270 * KIB, false);
    for (size_t i = 0; i < 8; i++)
        add_file("m", roll(&game.seed, 5000), i % 3 == 0);
    build(NEW, RM_CODEC_AUTO);
    for (int round = 0; round < 10; round++) {
        assert_int_equal(rename(NEW, OLD), 0);
        for (size_t edits = roll(&game.seed, 8); edits > 0; edits--)
            edit_at_random();
        build(NEW, (rm_codec)(round / 2 % 4));
        round_trip(disk, OLD, &(rm_patch_desc){.portable = round % 3 == 2});
    }
}

static void packs_with_no_files_can_be_patched(void **state)
{
    scratch_folder *disk = *state;
    build(OLD, RM_CODEC_AUTO);
    add_file("a", 100, false);
    build(NEW, RM_CODEC_AUTO);
    round_trip(disk, OLD, NULL);
    assert_int_equal(rename(OLD, NEW), 0);
    assert_int_equal(rename(OUT, OLD), 0);
    round_trip(disk, OLD, NULL);
}

static void an_insertion_into_a_compressed_file_costs_few_bytes(void **state)
{
    scratch_folder *disk = *state;
    size_t file = add_file("levels", 600 * KIB, false);
    for (rm_codec codec = RM_CODEC_STORE; codec <= RM_CODEC_ZSTD; codec++) {
        build(OLD, codec);
        splice(file, 1000, 0, 20);
        move_file(file, codec == RM_CODEC_LZ4 ? "moved" : "levels");
        build(NEW, codec);
        assert_in_range(round_trip(disk, OLD, NULL), 0, 700);
    }
}

static void one_added_file_does_not_cost_a_new_index(void **state)
{
    scratch_folder *disk = *state;
    for (size_t i = 0; i < 1000; i++)
        add_file("m", 20 + i % 50, true);
    build(OLD, RM_CODEC_STORE);
    add_file("a", 10, true); /* it comes first, so every offset and every entry's number changes */
    build(NEW, RM_CODEC_STORE);
    assert_in_range(round_trip(disk, OLD, NULL), 0, 600);
}

static void a_huge_file_is_patched_in_bounded_memory(void **state)
{
    scratch_folder *disk = *state;
    size_t size = 50 * KIB * KIB, file = add_file("a", 0, false);
    char *data = calloc(1, size);
    assert_non_null(data);
    for (size_t at = 0; at < size; at += KIB) /* so that no two places are alike */
        rmi_put_le64((uint8_t *)data + at, rmi_mix(at));
    free((void *)game.files[file].data);
    game.files[file].data = data;
    game.files[file].size = size;
    build(OLD, RM_CODEC_STORE);
    splice(file, size - 9 * KIB * KIB, 0, 3);
    build(NEW, RM_CODEC_STORE);
    counting_allocator memory;
    assert_in_range(round_trip(disk, OLD, &(rm_patch_desc){.allocator = counting_allocator_init(&memory)}), 0, 4 * KIB);
    assert_in_range(counting_allocator_counts(&memory).peak_bytes, 0, 44 * KIB * KIB);
    assert_all_freed(&memory);
}

/* As if another writer had made it: its LZ4 block is valid, but is not the one that this library's LZ4 makes. */
static void a_pack_that_this_library_would_not_have_written_is_still_reproduced(void **state)
{
    scratch_folder *disk = *state;
    size_t file = add_file("a", 4000, false), size;
    memset((void *)game.files[file].data, 'x', 2000);
    build(OLD, RM_CODEC_LZ4);
    splice(file, 3000, 1, 1);
    build(NEW, RM_CODEC_LZ4);
    uint8_t *pack = (uint8_t *)slurp_file(NEW, &size);
    size_t index = (size_t)rmi_get_le64(pack + RMI_PACK_HEADER_INDEX_OFFSET);
    uint8_t *chunk = pack + index + RMI_PACK_ENTRY_BYTES, *block = pack + RMI_PACK_HEADER_BYTES;
    /* The first sequence is one 'x' and a long match. Move one byte from that match to a second literal. */
    assert_memory_equal(block, "\x1fx\x01\x00\xff", 5);
    size_t stored = rmi_get_le32(chunk + RMI_PACK_CHUNK_STORED_SIZE), last = 4;
    assert_true(RMI_PACK_HEADER_BYTES + stored < index);
    while (block[last] == 0xFF)
        last++;
    block[last]--;
    memmove(block + 2, block + 1, stored++ - 1);
    block[0] = 0x2F;
    rmi_put_le32(chunk + RMI_PACK_CHUNK_STORED_SIZE, (uint32_t)stored);
    rmi_put_le64(chunk + RMI_PACK_CHUNK_CHECKSUM, rmi_hash_bytes(block, stored));
    chunk[RMI_PACK_CHUNK_BYTES + RMI_PACK_KEY_ID] ^= 1; /* nor can its key be derived from its name */
    rmi_put_le64(pack + RMI_PACK_HEADER_INDEX_CHECKSUM, rmi_hash_bytes(pack + index, size - index));
    rmi_put_le64(pack + RMI_PACK_HEADER_CHECKSUM, rmi_hash_bytes(pack, RMI_PACK_HEADER_CHECKSUM));
    scratch_write(disk, "new.rmpak", pack, size + 1); /* and a byte follows its index */
    free(pack);
    round_trip(disk, OLD, NULL);
}

static void a_pack_and_a_patch_of_version_1_are_still_read(void **state)
{
    scratch_folder *disk = *state;
    const char *old = PROJECT_ROOT "/tests/formats/pack-v1.rmpak";
    assert_ok(rm_patch_apply(old, PROJECT_ROOT "/tests/formats/patch-1.rmpatch", OLD, NULL));
    rm_manager *rm = rm_create(NULL);
    rm_mount_pack(rm, OLD, NULL);
    rm_handle prose = rm_acquire(rm, rm_register_text(rm), "sub/prose.txt");
    assert_ok(rm_status(rm, prose));
    assert_contains(((const rm_text *)rm_get(rm, prose))->chars, "The end.");
    assert_ok(rm_release(rm, prose));
    rm_destroy(rm);

    size_t size;
    char *bytes = slurp_file(old, &size);
    scratch_write(disk, "new.rmpak", bytes, size);
    free(bytes);
    round_trip(disk, OLD, NULL); /* back to it, with its cooked file */
}

/* ---- Failures ---- */

static void make_patch(scratch_folder *disk, const rm_patch_desc *desc)
{
    add_file("a", 3000, true);
    size_t level = add_file("b", 20000, false);
    build(OLD, RM_CODEC_LZ4);
    splice(level, 5000, 3, 9);
    build(NEW, RM_CODEC_LZ4);
    assert_ok(rm_patch_create(OLD, NEW, PATCH, desc));
}

/* Applies the patch in place, and checks that the folder is as it was. */
static void assert_refused(scratch_folder *disk, const char *old, const rm_patch_desc *desc, rm_result result,
                           const char *words)
{
    size_t size, entries = count_entries(scratch_root(disk)), size_after;
    char *before = slurp_file(old, &size);
    assert_result(rm_patch_apply(old, PATCH, old, desc), result);
    assert_contains(rm_last_message(), words);
    char *after = slurp_file(old, &size_after);
    assert_true(size == size_after && memcmp(before, after, size) == 0);
    assert_int_equal(count_entries(scratch_root(disk)), entries);
    free(before);
    free(after);
}

/* Flips a bit of a file. With `reseal`, the file is a patch, whose checksum is made to match again. */
static void flip(scratch_folder *disk, const char *name, size_t at, bool reseal)
{
    size_t size;
    uint8_t *bytes = (uint8_t *)slurp_file(scratch_path(disk, name), &size);
    bytes[at] ^= 2;
    if (reseal)
        rmi_put_le64(bytes + size - 8, rmi_hash_bytes(bytes, size - 8));
    scratch_write(disk, name, bytes, size);
    free(bytes);
}

static void a_pack_is_patched_in_place_once(void **state)
{
    scratch_folder *disk = *state;
    make_patch(disk, NULL);
    assert_ok(rm_patch_apply(OLD, PATCH, OLD, NULL));
    assert_same_bytes(OLD, NEW);
    assert_refused(disk, OLD, NULL, RM_ERR_EXISTS, "already");
}

static void a_wrong_or_damaged_old_pack_is_refused(void **state)
{
    scratch_folder *disk = *state;
    make_patch(disk, NULL);
    splice(0, 0, 1, 1);
    build(OUT, RM_CODEC_LZ4);
    assert_refused(disk, OUT, NULL, RM_ERR_ARGUMENT, "another pack");
    const size_t copied = 100, in_a_base = 4000;
    flip(disk, "old.rmpak", copied, false);
    assert_refused(disk, OLD, NULL, RM_ERR_CORRUPT, "old.rmpak");
    flip(disk, "old.rmpak", in_a_base, false);
    assert_refused(disk, OLD, NULL, RM_ERR_CORRUPT, "b/file1");
    assert_result(rm_patch_create(NEW, OLD, PATCH, NULL), RM_ERR_CORRUPT);
}

static void a_patch_that_is_damaged_anywhere_or_cut_short_is_refused(void **state)
{
    scratch_folder *disk = *state;
    make_patch(disk, NULL);
    size_t size;
    char *patch = slurp_file(PATCH, &size);
    for (size_t at = RMI_PATCH_HEADER_LZ4_VERSION; at < size; at += 7) {
        flip(disk, "update.rmpatch", at, false);
        assert_refused(disk, OLD, NULL, RM_ERR_CORRUPT, "damaged");
        scratch_write(disk, "update.rmpatch", patch, at);
        assert_refused(disk, OLD, NULL, RM_ERR_CORRUPT, "cut short");
        scratch_write(disk, "update.rmpatch", patch, size);
    }
    free(patch);
    flip(disk, "update.rmpatch", RMI_PATCH_HEADER_VERSION, false);
    assert_refused(disk, OLD, NULL, RM_ERR_UNSUPPORTED, "version 3");
    scratch_write_text(disk, "update.rmpatch", "<!DOCTYPE html><title>404</title>");
    assert_refused(disk, OLD, NULL, RM_ERR_CORRUPT, "HTML");
}

static void another_version_of_a_compressor_is_blamed_only_if_the_result_differs(void **state)
{
    scratch_folder *disk = *state;
    make_patch(disk, NULL);
    flip(disk, "update.rmpatch", RMI_PATCH_HEADER_LZ4_VERSION, true);
    assert_ok(rm_patch_apply(OLD, PATCH, OUT, NULL));
    const rm_patch_desc kinds[] = {{.portable = false}, {.portable = true}};
    for (size_t i = 0; i < 2; i++) {
        size_t size = round_trip(disk, OLD, &kinds[i]);
        flip(disk, "update.rmpatch", RMI_PATCH_HEADER_LZ4_VERSION, true);
        flip(disk, "update.rmpatch", size - RMI_PATCH_TRAILER_BYTES, true); /* the result that it promises */
        /* A portable patch runs no compressor, so none can be at fault. */
        assert_refused(disk, OLD, NULL, i ? RM_ERR_CORRUPT : RM_ERR_UNSUPPORTED, i ? "damaged" : "--portable");
    }
}

static void a_patch_that_promises_a_huge_pack_is_refused_at_once(void **state)
{
    scratch_folder *disk = *state;
    make_patch(disk, NULL);
    assert_refused(disk, OLD, &(rm_patch_desc){.max_pack_bytes = 1000}, RM_ERR_LIMIT, "max_pack_bytes");
    flip(disk, "update.rmpatch", RMI_PATCH_HEADER_NEW_SIZE + 4, true);
    assert_refused(disk, OLD, NULL, RM_ERR_LIMIT, "max_pack_bytes");
}

typedef struct watcher {
    uint64_t done, total;
    bool went_back, cancel;
} watcher;

static bool watch_progress(uint64_t done, uint64_t total, void *user)
{
    watcher *w = user;
    w->went_back |= done < w->done || done > total;
    w->done = done;
    w->total = total;
    return !w->cancel || done == 0;
}

static void progress_runs_to_its_total_and_can_cancel(void **state)
{
    scratch_folder *disk = *state;
    watcher w = {0};
    rm_patch_desc desc = {.progress = watch_progress, .user = &w};
    make_patch(disk, &desc);
    assert_true(w.done == w.total && w.total > 0 && !w.went_back);
    w = (watcher){0};
    assert_ok(rm_patch_apply(OLD, PATCH, OUT, &desc));
    assert_true(w.done == w.total && w.total > 0 && !w.went_back);
    w = (watcher){.cancel = true};
    assert_refused(disk, OLD, &desc, RM_ERR_CANCELLED, "cancel");
    assert_result(rm_patch_create(NEW, OLD, PATCH, &desc), RM_ERR_CANCELLED);
    assert_ok(rm_patch_apply(OLD, PATCH, OUT, NULL));
}

static void no_input_is_overwritten_by_mistake(void **state)
{
    scratch_folder *disk = *state;
    make_patch(disk, NULL);
    assert_result(rm_patch_create(OLD, NEW, OLD, NULL), RM_ERR_EXISTS);
    assert_result(rm_patch_create(OLD, NEW, scratch_path(disk, "./new.rmpak"), NULL), RM_ERR_EXISTS);
    assert_result(rm_patch_apply(OLD, PATCH, PATCH, NULL), RM_ERR_EXISTS);
    assert_result(rm_patch_apply(PATCH, OLD, OUT, NULL), RM_ERR_CORRUPT);
    assert_result(rm_patch_apply(OLD, NEW, OUT, NULL), RM_ERR_CORRUPT);
    assert_contains(rm_last_message(), "it is a pack");
    assert_result(rm_patch_apply(OLD, scratch_path(disk, "absent"), OUT, NULL), RM_ERR_NOT_FOUND);
    assert_result(rm_patch_apply(OLD, PATCH, NULL, NULL), RM_ERR_ARGUMENT);
    assert_result(rm_patch_create(OLD, "", PATCH, NULL), RM_ERR_ARGUMENT);
    assert_ok(rm_patch_apply(OLD, PATCH, OUT, NULL));
    assert_same_bytes(OUT, NEW);
}

#define WITH_GAME(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_GAME(random_edits_and_changes_of_codec_give_the_new_pack_exactly),
        WITH_GAME(packs_with_no_files_can_be_patched),
        WITH_GAME(an_insertion_into_a_compressed_file_costs_few_bytes),
        WITH_GAME(one_added_file_does_not_cost_a_new_index),
        WITH_GAME(a_huge_file_is_patched_in_bounded_memory),
        WITH_GAME(a_pack_that_this_library_would_not_have_written_is_still_reproduced),
        WITH_GAME(a_pack_and_a_patch_of_version_1_are_still_read),
        WITH_GAME(a_pack_is_patched_in_place_once),
        WITH_GAME(a_wrong_or_damaged_old_pack_is_refused),
        WITH_GAME(a_patch_that_is_damaged_anywhere_or_cut_short_is_refused),
        WITH_GAME(another_version_of_a_compressor_is_blamed_only_if_the_result_differs),
        WITH_GAME(a_patch_that_promises_a_huge_pack_is_refused_at_once),
        WITH_GAME(progress_runs_to_its_total_and_can_cancel),
        WITH_GAME(no_input_is_overwritten_by_mistake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
