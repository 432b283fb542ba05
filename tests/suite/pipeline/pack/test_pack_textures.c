/* Textures in a pack are cut between their levels. A host's reader counts the bytes that are read of the pack. */
#include "media.h"
#include "sample_textures.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "sources/pack/pack_format.h"

#include <resmgr/archive.h>
#include <resmgr/pack.h>
#include <resmgr/patch.h>
#include <resmgr/texture.h>

#define PROBED 4096 /* of a plain file, at each move */
#define HEADER 1024

static const texture_shape small = {128, 128, .faces = 1, .levels = 8};
static const texture_shape cube = {64, 64, .faces = 6, .levels = 7};
static const texture_shape split = {1024, 512, .faces = 1, .levels = 11}; /* more than one job of the writer */

static size_t bytes_read;

static rm_result read_counting(uint64_t offset, void *buffer, size_t size, void *pack)
{
    memcpy(buffer, (const char *)pack + offset, size);
    bytes_read += size;
    return RM_OK;
}

static rm_result cook_unchanged(rm_cook *cook, void *user)
{
    (void)user;
    return rm_cook_emit(cook, NULL, "ktx2", rm_cook_bytes(cook));
}

static const char *build(fixture *f, const char *name, rm_writer file, rm_pack_desc desc, rm_pack_progress *totals)
{
    desc.files = &(rm_memory_file){"wall", file.data, file.size};
    desc.file_count = 1;
    assert_ok(rm_pack_build(scratch_path(f->folder, name), &desc, totals));
    return scratch_path(f->folder, name);
}

/* Takes the file over. */
static void check_moves(fixture *f, texture_shape shape, rm_writer file, rm_pack_desc desc, size_t allowance)
{
    fixture_restart(f, NULL, NULL);
    size_t size;
    char *pack = slurp_file(build(f, "a.rmpak", file, desc, NULL), &size);
    rm_writer_free(&file);
    assert_true(rm_mount_archive_reader(f->rm, &(rm_archive_reader){"a", size, read_counting, free, pack}, NULL).bits);
    rm_type type = rm_register_texture(f->rm);
    assert_ok(rm_register_texture_loaders(f->rm, type, &(rm_texture_desc){.pool = rm_pool_create(f->rm, "gpu", 0)}));
    rm_handle handle = fixture_hold(f, rm_acquire(f->rm, type, "wall"));
    assert_non_null(data_of(f->rm, handle));
    for (uint32_t level = shape.levels - 1; level-- > 0;) {
        bytes_read = 0;
        assert_ok(rm_want_detail(f->rm, handle, level, 0));
        UPDATE_UNTIL(f->rm, rm_detail(f->rm, handle) == level);
        size_t level_size = sample_level_size(shape, level), wrong = 0;
        assert_in_range(bytes_read, 1, level_size + allowance);
        const uint8_t *bytes = ((const rm_texture *)rm_get(f->rm, handle))->level[level].data;
        for (size_t i = 0; i < level_size; i++)
            wrong += bytes[i] != sample_texture_byte(level, i);
        assert_int_equal(wrong, 0);
    }
}

static void a_move_reads_its_level_and_the_header(void **state)
{
    for (int codec = RM_CODEC_AUTO; codec <= RM_CODEC_ZSTD; codec++) {
        rm_pack_desc plain = {.codec = (rm_codec)codec}, cooked = {.codec = (rm_codec)codec, .cooker = cook_unchanged};
        check_moves(*state, small, sample_ktx2(small, false), cooked, HEADER);
        check_moves(*state, small, sample_ktx2(small, false), plain, PROBED + HEADER);
        check_moves(*state, small, sample_ktx2(small, true), plain, PROBED + HEADER);
        check_moves(*state, small, sample_ktx1(small, false), plain, PROBED + HEADER);
        check_moves(*state, small, sample_dds(small, false), plain, PROBED + HEADER);
        check_moves(*state, cube, sample_dds(cube, true), plain, PROBED + HEADER);
    }
    rm_pack_desc stored = {.codec = RM_CODEC_STORE};
    check_moves(*state, split, sample_ktx2(split, false), stored, PROBED + HEADER);
    check_moves(*state, split, sample_dds(split, false), stored, PROBED + HEADER);
}

static void only_a_texture_with_levels_needs_version_2(void **state)
{
    for (uint32_t levels = 1; levels <= 2; levels++) {
        rm_writer file = sample_dds((texture_shape){64, 64, .faces = 1, .levels = levels}, false);
        char *pack = slurp_file(build(*state, "a.rmpak", file, (rm_pack_desc){0}, NULL), NULL);
        assert_int_equal(pack[RMI_PACK_HEADER_VERSION], levels);
        free(pack);
        rm_writer_free(&file);
    }
}

static void a_pack_of_version_2_is_still_read(void **state)
{
    fixture *f = *state;
    assert_true(rm_mount_pack(f->rm, PROJECT_ROOT "/tests/formats/pack-v2.rmpak", NULL).bits);
    rm_writer file = sample_dds((texture_shape){32, 32, .faces = 1, .levels = 6}, false);
    rm_stream *stream = rm_stream_open(f->rm, "wall");
    assert_int_equal(rm_stream_size(stream), file.size);
    uint8_t piece[300];
    for (size_t end = file.size; end >= sizeof piece; end -= 97) { /* backwards, and across every cut */
        assert_ok(rm_stream_read_at(stream, end - sizeof piece, piece, sizeof piece));
        assert_memory_equal(piece, file.data + end - sizeof piece, sizeof piece);
    }
    assert_ok(rm_stream_close(stream));
    rm_writer_free(&file);
}

static void assert_same_files(const char *a, const char *b)
{
    size_t a_size, b_size;
    char *a_bytes = slurp_file(a, &a_size), *b_bytes = slurp_file(b, &b_size);
    assert_int_equal(a_size, b_size);
    assert_memory_equal(a_bytes, b_bytes, a_size);
    free(a_bytes);
    free(b_bytes);
}

static void the_cache_and_a_patch_give_the_bytes_of_a_clean_build(void **state)
{
    fixture *f = *state;
    rm_writer file = sample_dds(split, false);
    rm_pack_desc clean = {.codec = RM_CODEC_LZ4, .threads = 1}, cached = {.codec = RM_CODEC_LZ4, .threads = 2};
    cached.cook.cache = scratch_path(f->folder, "cache");
    const char *old = build(f, "old.rmpak", file, cached, NULL);
    rm_pack_progress totals;
    assert_same_files(old, build(f, "again.rmpak", file, cached, &totals));
    assert_int_equal(totals.reused_files, 1);

    /* A smaller count of levels changes the cuts of the second job, but not its bytes. */
    file.data[28] = 3;
    const char *changed = build(f, "new.rmpak", file, clean, NULL);
    assert_same_files(changed, build(f, "again.rmpak", file, cached, NULL));
    const char *patch = scratch_path(f->folder, "patch");
    assert_ok(rm_patch_create(old, changed, patch, NULL));
    assert_ok(rm_patch_apply(old, patch, old, NULL));
    assert_same_files(old, changed);
    rm_writer_free(&file);
}

static void a_mapped_texture_is_not_copied_and_its_damage_is_found(void **state)
{
    fixture *f = *state;
    rm_writer file = sample_ktx2(small, false);
    size_t size;
    uint8_t *pack = (void *)slurp_file(build(f, "a.rmpak", file, (rm_pack_desc){.codec = RM_CODEC_STORE}, NULL), &size);
    assert_true(rm_mount_pack_memory(f->rm, pack, size, NULL).bits);
    const rm_texture *t = data_of(f->rm, fixture_hold(f, rm_acquire(f->rm, rm_register_texture(f->rm), "wall")));
    assert_ptr_equal(t->level[0].data, pack + RMI_PACK_HEADER_BYTES + file.size - t->level[0].size);

    fixture_restart(f, NULL, NULL);
    pack[RMI_PACK_HEADER_BYTES + file.size - 1] ^= 1;
    assert_true(rm_mount_pack_memory(f->rm, pack, size, NULL).bits);
    assert_int_equal(rm_wait(f->rm, fixture_hold(f, rm_acquire(f->rm, rm_register_texture(f->rm), "wall")), RM_FOREVER),
                     RM_ERR_CORRUPT);
    fixture_restart(f, NULL, NULL);
    free(pack);
    rm_writer_free(&file);
}

static void an_uneven_entry_whose_sizes_dont_add_up_is_refused(void **state)
{
    fixture *f = *state;
    rm_writer file = sample_dds(small, false);
    const char *path = build(f, "a.rmpak", file, (rm_pack_desc){.codec = RM_CODEC_LZ4}, NULL);
    for (int damage = 0; damage < 5; damage++) {
        size_t size;
        uint8_t *pack = (void *)slurp_file(path, &size),
                *index = pack + rmi_get_le64(pack + RMI_PACK_HEADER_INDEX_OFFSET);
        if (damage == 1)
            pack[RMI_PACK_HEADER_VERSION] = 1;
        if (damage == 2)
            rmi_put_le32(index + RMI_PACK_ENTRY_BYTES + RMI_PACK_CHUNK_CODEC, 0);
        if (damage > 2)
            rmi_put_le64(index + RMI_PACK_ENTRY_SIZE, damage == 3 ? file.size + 1 : file.size - 1);
        rmi_put_le64(pack + RMI_PACK_HEADER_INDEX_CHECKSUM, rmi_hash_bytes(index, (size_t)(pack + size - index)));
        rmi_put_le64(pack + RMI_PACK_HEADER_CHECKSUM, rmi_hash_bytes(pack, RMI_PACK_HEADER_CHECKSUM));
        assert_true(rm_mount_pack_memory(f->rm, pack, size, NULL).bits);
        rm_stream *stream = rm_stream_open(f->rm, "wall");
        assert_int_equal(stream ? rm_stream_close(stream) : rm_last_result(), damage ? RM_ERR_CORRUPT : RM_OK);
        fixture_restart(f, NULL, NULL);
        free(pack);
    }
    rm_writer_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_move_reads_its_level_and_the_header),
        WITH_MANAGER(only_a_texture_with_levels_needs_version_2),
        WITH_MANAGER(a_pack_of_version_2_is_still_read),
        WITH_MANAGER(the_cache_and_a_patch_give_the_bytes_of_a_clean_build),
        WITH_MANAGER(a_mapped_texture_is_not_copied_and_its_damage_is_found),
        WITH_MANAGER(an_uneven_entry_whose_sizes_dont_add_up_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
