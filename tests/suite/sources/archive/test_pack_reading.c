/* What is particular to reading packs: lent and cooked files, and the index. */
#include "packs.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "name/name.h"

#include <unistd.h>

static void a_stored_file_of_a_pack_in_memory_is_loaded_with_no_copy(void **state)
{
    fixture *f = *state;
    uint8_t *noise = make_noise(600 * KIB, 1);
    const rm_memory_file files[] = {{"a", "odd", 3}, {"b", noise, 600 * KIB}};
    size_t size;
    char *aligned = slurp_file(write_pack(f, (rm_pack_desc){.files = files, .file_count = 2}, NULL), &size);
    must_mount(rm_mount_pack_memory(f->rm, aligned, size, NULL));
    const rm_bytes *bytes = rm_get(f->rm, fixture_hold(f, rm_acquire(f->rm, rm_register_blob(f->rm), "b")));
    assert_true((const char *)bytes->data > aligned && (const char *)bytes->data < aligned + size);
    assert_true(memcmp(bytes->data, noise, 600 * KIB) == 0);

    fixture_restart(f, NULL, NULL);
    aligned[500 * KIB] ^= 1;
    must_mount(rm_mount_pack_memory(f->rm, aligned, size, NULL));
    assert_result(rm_status(f->rm, fixture_hold(f, rm_acquire(f->rm, rm_register_blob(f->rm), "b"))), RM_ERR_CORRUPT);
    fixture_restart(f, NULL, NULL);
    free(aligned);
    free(noise);
}

/* Reads as the image loader does: a small header, then the rest. */
static rm_result load_upper(rm_load *load, void *user)
{
    (void)user;
    rm_stream *stream = rm_load_stream(load);
    size_t size = (size_t)rm_stream_size(stream), got;
    char *text = rm_load_alloc(load, size + 1);
    if (!text || !rm_load_cooked(load))
        return RM_ERR_ARGUMENT;
    text[size] = '\0';
    rm_load_set_data(load, text, 0);
    rm_result result = rm_stream_read(stream, text, 4, &got);
    return result == RM_OK ? rm_stream_read(stream, text + 4, size - 4, &got) : result;
}

static const char *load_cooked_text(fixture *f, const char *name)
{
    rm_type type = rm_register_type(f->rm, &(rm_type_desc){.name = "upper"});
    assert_ok(rm_register_loader(f->rm, &(rm_loader_desc){.type = type, .load = load_upper, .cooked = "upper"}));
    rm_handle handle = fixture_hold(f, rm_acquire(f->rm, type, name));
    assert_ok(rm_status(f->rm, handle));
    return rm_get(f->rm, handle);
}

static void a_cooked_file_goes_only_to_a_loader_of_its_format(void **state)
{
    fixture *f = *state;
    char *letters = memset(malloc(600 * KIB), 'a', 600 * KIB);
    const rm_memory_file files[] = {{"a.txt", letters, 600 * KIB}, {"a.up", letters, 600 * KIB}};
    rm_pack_progress totals;
    const char *path = write_pack(f, (rm_pack_desc){.files = files, .file_count = 2, .cooker = cook_upper}, &totals);
    assert_int_equal(totals.cooked_files, 1);
    must_mount(rm_mount_pack(f->rm, path, NULL));
    assert_int_equal(strspn(load_cooked_text(f, "a.up"), "A"), 600 * KIB);
    assert_reads_as(f->rm, "a.txt", letters, 600 * KIB);

    assert_unreadable(f->rm, "a.up", RM_ERR_UNSUPPORTED, "cooked");
    rm_handle blob = fixture_hold(f, rm_acquire(f->rm, rm_register_blob(f->rm), "a.up"));
    assert_result(rm_status(f->rm, blob), RM_ERR_UNSUPPORTED);
    assert_contains(rm_message(f->rm, blob), "cooked");
    free(letters);
}

static const rm_image *image_of(fixture *f, const char *folder, const char *file, const char *params)
{
    char name[64];
    snprintf(name, sizeof name, "%s/%s", folder, file);
    rm_handle handle =
        rm_acquire_ex(f->rm, &(rm_request){.type = rm_register_image(f->rm), .name = name, .params = params});
    assert_ok(rm_status(f->rm, fixture_hold(f, handle)));
    return rm_get(f->rm, handle);
}

static void a_cooked_image_gives_the_same_pixels_with_the_same_params(void **state)
{
    fixture *f = *state;
    const rm_memory_file files[] = {
        TEXT_FILE("plain.ppm", "P6 1 2 255\nabcxyz"),
        TEXT_FILE("deep.pgm", "P5 1 2 65535\n\x12\x34\xAB\xCD"),
        TEXT_FILE("bright.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 1\n\x90\x50\x30\x85\x81\x82\x83\x7C"),
    };
    const char *const params[] = {NULL, "rm.depth=file;rm.channels=file", "rm.depth=16;rm.flip", "rm.depth=float"};
    const char *path = write_pack(f, (rm_pack_desc){.files = files, .file_count = 3, .cooker = rm_cook_image}, NULL);
    must_mount(rm_mount_pack(f->rm, path, &(rm_mount_desc){.at = "cooked"}));
    must_mount(rm_mount_memory(f->rm, files, 3, &(rm_mount_desc){.at = "raw"}));
    assert_open_fails(f->rm, "cooked/bright.hdr", RM_ERR_UNSUPPORTED);
    for (size_t i = 0; i < COUNT_OF(files) * COUNT_OF(params); i++) {
        const rm_image *raw = image_of(f, "raw", files[i % 3].name, params[i / 3]);
        const rm_image *cooked = image_of(f, "cooked", files[i % 3].name, params[i / 3]);
        assert_true(raw->format == cooked->format && raw->size == cooked->size);
        assert_memory_equal(raw->pixels, cooked->pixels, raw->size);
    }
}

static void a_pack_of_version_1_is_still_read(void **state)
{
    fixture *f = *state;
    const char *path = PROJECT_ROOT "/tests/formats/pack-v1.rmpak";
    assert_holds(f, path, "copy.txt:store empty:store Hello.txt:store note.up:lz4 sub/prose.txt:zstd zeros:zstd");
    must_mount(rm_mount_pack(f->rm, path, NULL));
    uint8_t *prose = make_prose(2000, 1), *zeros = calloc(1, 300000);
    assert_streams_as(f->rm, "hello.txt", "Hello, pack!\n");
    assert_streams_as(f->rm, "copy.txt", "Hello, pack!\n");
    assert_streams_as(f->rm, "empty", "");
    assert_reads_as(f->rm, "sub/prose.txt", prose, 2000);
    assert_reads_as(f->rm, "zeros", zeros, 300000);
    assert_int_equal(strspn(load_cooked_text(f, "note.up"), "A"), 1000);
    free(prose);
    free(zeros);
}

static void the_key_of_a_name_is_its_id(void **state)
{
    const char *name = "@AZ[`az{/\xC3\x81\xC3\x9A/Long Name.PNG";
    rm_pack_desc desc = {.files = &(rm_memory_file){name, "", 0}, .file_count = 1};
    uint8_t *pack = (uint8_t *)slurp_file(write_pack(*state, desc, NULL), NULL);
    assert_true(rmi_get_le64(pack + 64 + 32) == rm_hash_name(name)); /* after the header and one entry */
    free(pack);
}

/* Mounts a pack of "up/file" and "zeros" with some bytes of its index replaced, and its checksums made to match. */
static void mount_forged(fixture *f, size_t at, const void *bytes, size_t count)
{
    static const char zeros[300 * KIB];
    const rm_memory_file files[] = {TEXT_FILE("up/file", "text"), {"zeros", zeros, sizeof zeros}};
    size_t size;
    uint8_t *pack = (uint8_t *)slurp_file(write_pack(f, (rm_pack_desc){.files = files, .file_count = 2}, NULL), &size);
    size_t index = (size_t)rmi_get_le64(pack + 16);
    memcpy(pack + index + at, bytes, count);
    rmi_put_le64(pack + 48, rmi_hash_bytes(pack + index, size - index));
    rmi_put_le64(pack + 56, rmi_hash_bytes(pack, 56));
    rm_unmount(f->rm, f->mount);
    f->mount = must_mount(rm_mount_pack(f->rm, scratch_write(f->folder, "forged", pack, size), NULL));
    free(pack);
}

static void a_forged_index_spoils_only_the_entry_that_lies(void **state)
{
    fixture *f = *state;
    const size_t second_entry = 32, third_chunk = 2 * 32 + 2 * 24, first_name = 2 * 32 + 3 * 24 + 2 * 12 + 1;
    mount_forged(f, first_name, "zz", 2); /* a good name, which no key leads to */
    assert_int_equal(count_listed(f->rm, "zz*"), 0);
    assert_int_equal(count_listed(f->rm, "zz*/**"), 0);
    mount_forged(f, first_name, "..", 2);
    assert_lists(f->rm, NULL, "zeros");
    assert_logged(&f->log, "../file");

    mount_forged(f, second_entry + 5, "\1", 1); /* a size of 1 TiB */
    assert_unreadable(f->rm, "zeros", RM_ERR_CORRUPT, "index");
    mount_forged(f, third_chunk, "\x50", 1); /* the offset of the chunk before it */
    assert_unreadable(f->rm, "zeros", RM_ERR_CORRUPT, "index");
    mount_forged(f, third_chunk + 20, "\7", 1);
    assert_unreadable(f->rm, "zeros", RM_ERR_UNSUPPORTED, "codec 7");
    assert_streams_as(f->rm, "up/file", "text");

    mount_forged(f, 8, "checksum", 8);
    assert_holds(f, scratch_path(f->folder, "forged"),
                 "up/file:it is damaged: its chunks don't add up to its checksum zeros:zstd");
}

static bool keep_size(const rm_entry *entry, void *size)
{
    *(uint64_t *)size = entry->size;
    return true;
}

static void an_entry_that_takes_the_name_of_another_is_not_listed_in_its_place(void **state)
{
    fixture *f = *state;
    const size_t name_of_first_entry = 24;
    mount_forged(f, name_of_first_entry, "\x09", 1); /* where "zeros" is */
    assert_lists(f->rm, NULL, "zeros");
    uint64_t size = 0;
    assert_ok(rm_list(f->rm, NULL, keep_size, &size));
    assert_int_equal(size, 300 * KIB);
}

static void a_newer_version_or_another_format_is_refused_by_name(void **state)
{
    fixture *f = *state;
    size_t size;
    char *pack = slurp_file(write_pack(f, (rm_pack_desc){0}, NULL), &size);
    pack[8] = 3;
    assert_not_mounted(rm_mount_pack_memory(f->rm, pack, size, NULL), RM_ERR_UNSUPPORTED, "version 3");
    assert_not_mounted(rm_mount_pack_memory(f->rm, "PK\3\4", 4, NULL), RM_ERR_CORRUPT, "looks like a zip");
    free(pack);
}

static void a_file_past_four_gib_is_packed_and_streamed(void **state)
{
    fixture *f = *state;
    if (!wants_long_tests())
        skip_because("RESMGR_LONG_TESTS is not set");
    const uint64_t hole = (uint64_t)4200 << 20;
    const char *path = scratch_write_text(f->folder, "in/movie", "");
    assert_int_equal(truncate(path, (off_t)hole), 0);
    FILE *file = fopen(path, "ab");
    assert_true(file && fputs("the end", file) >= 0 && fclose(file) == 0);
    counting_allocator memory;
    rm_pack_desc desc = {.folder = scratch_path(f->folder, "in"), .codec = RM_CODEC_LZ4, .threads = 2};
    desc.allocator = counting_allocator_init(&memory);
    must_mount(rm_mount_pack(f->rm, write_pack(f, desc, NULL), NULL));
    assert_true(counting_allocator_counts(&memory).peak_bytes < 200 * MIB);

    rm_stream *movie = rm_stream_open(f->rm, "movie");
    char tail[16] = "";
    size_t got;
    assert_ok(rm_stream_seek(movie, hole));
    assert_ok(rm_stream_read(movie, tail, sizeof tail, &got));
    assert_string_equal(tail, "the end");
    rm_stream_close(movie);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_stored_file_of_a_pack_in_memory_is_loaded_with_no_copy),
        WITH_EACH_MANAGER(a_cooked_file_goes_only_to_a_loader_of_its_format),
        WITH_MANAGER(a_cooked_image_gives_the_same_pixels_with_the_same_params),
        WITH_MANAGER(a_pack_of_version_1_is_still_read),
        WITH_MANAGER(the_key_of_a_name_is_its_id),
        WITH_MANAGER(a_forged_index_spoils_only_the_entry_that_lies),
        WITH_MANAGER(an_entry_that_takes_the_name_of_another_is_not_listed_in_its_place),
        WITH_MANAGER(a_newer_version_or_another_format_is_refused_by_name),
        WITH_MANAGER(a_file_past_four_gib_is_packed_and_streamed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
