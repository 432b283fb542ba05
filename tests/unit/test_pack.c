/* Writing packs, and what is particular to reading them. */
#include "archives.h"

#include "base/endian.h"
#include "name/name.h"

#include <unistd.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* "name:codec" for each entry, in the order stored. */
typedef struct summary {
    char text[1024];
} summary;

static bool add_to_summary(const rm_archive_entry *entry, void *user)
{
    summary *s = user;
    size_t length = strlen(s->text);
    snprintf(s->text + length, sizeof s->text - length, "%s%s:%s", length ? " " : "", entry->name,
             entry->result == RM_OK ? entry->codec : entry->message);
    return true;
}

static void assert_holds(fixture *f, const char *path, const char *expected)
{
    summary s = {""};
    assert_ok(rm_verify_archive(f->rm, path, add_to_summary, &s));
    assert_string_equal(s.text, expected);
}

static const char *write_pack(fixture *f, rm_pack_desc desc, rm_pack_progress *totals)
{
    const char *path = scratch_path(f->folder, "out.rmpak");
    assert_ok(rm_pack_build(path, &desc, totals));
    return path;
}

/* Files that end in ".up" become upper case, in the format "upper". */
static rm_result cook_upper(const char *name, rm_bytes file, const rm_allocator *allocator, rm_cooked *out, void *user)
{
    (void)user;
    if (strstr(name, ".bad"))
        return rm_fail(RM_ERR_CORRUPT, "it is burnt");
    if (!strstr(name, ".up"))
        return RM_OK;
    char *data = allocator->alloc(file.size, 16, allocator->user);
    if (!data)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory to cook");
    for (size_t i = 0; i < file.size; i++)
        data[i] = (char)(((const char *)file.data)[i] & ~0x20);
    *out = (rm_cooked){"upper", data, file.size};
    return RM_OK;
}

static void files_come_from_the_folder_and_from_memory_in_the_order_asked_for(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "in/a.txt", "a");
    scratch_write_text(f->folder, "in/Deep/b.txt", "disk");
    scratch_write_text(f->folder, "in/z.txt", "");
    const rm_memory_file files[] = {{"deep\\b.txt", "memory", 6}, {"m.txt", "m", 1}};
    const char *const order[] = {"Z.TXT", "unknown", "../bad", "./m.txt", "z.txt"};
    const char *path = write_pack(f,
                                  (rm_pack_desc){.folder = scratch_path(f->folder, "in"),
                                                 .files = files,
                                                 .file_count = 2,
                                                 .order = order,
                                                 .order_count = COUNT_OF(order)},
                                  NULL);
    assert_holds(f, path, "z.txt:store m.txt:store a.txt:store deep/b.txt:store");
    must_mount(rm_mount_pack(f->rm, path, NULL));
    assert_streams_as(f->rm, "deep/b.txt", "memory");
}

static void each_file_gets_the_codec_that_pays(void **state)
{
    fixture *f = *state;
    uint8_t *noise = make_noise(20 * KIB, 1), *prose = make_prose(20 * KIB, 1), *twice = make_noise(20 * KIB, 2);
    memcpy(twice + 10 * KIB, twice, 10 * KIB); /* all that it has to offer, LZ4 finds too */
    const rm_memory_file files[] = {{"noise", noise, 20 * KIB},
                                    {"prose", prose, 20 * KIB},
                                    {"prose.up", prose, 20 * KIB},
                                    {"twice", twice, 20 * KIB}};
    const char *const expected[] = {
        [RM_CODEC_AUTO] = "noise:store prose:zstd prose.up:lz4 twice:lz4",
        [RM_CODEC_STORE] = "noise:store prose:store prose.up:store twice:store",
        [RM_CODEC_LZ4] = "noise:store prose:lz4 prose.up:lz4 twice:lz4",
        [RM_CODEC_ZSTD] = "noise:store prose:zstd prose.up:zstd twice:zstd",
    };
    for (size_t codec = 0; codec < COUNT_OF(expected); codec++) {
        rm_pack_desc desc = {.files = files, .file_count = 4, .codec = (rm_codec)codec, .cooker = cook_upper};
        assert_holds(f, write_pack(f, desc, NULL), expected[codec]);
    }
    free(noise);
    free(prose);
    free(twice);
}

static void equal_files_are_stored_once(void **state)
{
    fixture *f = *state;
    uint8_t *noise = make_noise(3 * MIB + 1, 1);
    const rm_memory_file files[] = {
        {"a", noise, 3 * MIB}, {"b", noise, KIB}, {"c", noise, KIB}, {"d", noise + 1, KIB}, {"e", noise, 3 * MIB}};
    rm_pack_progress totals;
    must_mount(rm_mount_pack(f->rm, write_pack(f, (rm_pack_desc){.files = files, .file_count = 5}, &totals), NULL));
    assert_int_equal(totals.shared_files, 2);
    assert_in_range(totals.pack_bytes, 3 * MIB + 2 * KIB, 3 * MIB + 3 * KIB);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_reads_as(f->rm, files[i].name, files[i].data, files[i].size);
    free(noise);
}

static void the_same_input_gives_the_same_bytes_with_any_number_of_threads(void **state)
{
    fixture *f = *state;
    uint8_t *data = make_noise(5 * MIB, 1), *prose = make_prose(400 * KIB, 1);
    memcpy(data + 2 * MIB - 100 * KIB, prose, 400 * KIB);
    static char names[300][8];
    rm_memory_file files[300] = {{"large", data, 5 * MIB}};
    for (size_t i = 1; i < COUNT_OF(files); i++) {
        snprintf(names[i], sizeof names[i], "%zu%s", i, i % 3 ? "" : ".up");
        files[i] = (rm_memory_file){names[i], prose + i % 50, 1 + i % 25 * 90};
    }
    byte_buffer first = {0};
    for (uint32_t threads = 1; threads <= 5; threads += 2) {
        rm_pack_desc desc = {.files = files, .file_count = COUNT_OF(files), .threads = threads};
        size_t size;
        char *pack = slurp_file(write_pack(f, desc, NULL), &size);
        if (threads == 1)
            buffer_append(&first, pack, size);
        assert_int_equal(size, first.size);
        assert_true(memcmp(pack, first.bytes, size) == 0);
        free(pack);
    }
    must_mount(rm_mount_pack(f->rm, scratch_path(f->folder, "out.rmpak"), NULL));
    assert_reads_as(f->rm, "large", data, 5 * MIB);
    free(first.bytes);
    free(prose);
    free(data);
}

static bool is_no_draft(const char *name, void *user)
{
    (void)user;
    return !strstr(name, "draft");
}

static void a_pack_leaves_out_itself_and_what_the_filter_refuses(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "a.txt", "a");
    scratch_write_text(f->folder, "draft.txt", "b");
    scratch_write_text(f->folder, ".resmgr-0123456789abcdef.tmp", "left by a killed writer");
    for (int round = 0; round < 2; round++) {
        rm_pack_desc desc = {.folder = scratch_root(f->folder), .filter = is_no_draft};
        assert_holds(f, write_pack(f, desc, NULL), "a.txt:store");
    }
}

static bool cancel_after_two(const rm_pack_progress *progress, void *user)
{
    *(rm_pack_progress *)user = *progress;
    return progress->files < 2;
}

static void assert_pack_fails(fixture *f, rm_pack_desc desc, rm_result result, const char *words)
{
    const char *path = scratch_write_text(f->folder, "out.rmpak", "the old pack");
    size_t files = count_listed(f->rm, NULL);
    assert_result(rm_pack_build(path, &desc, NULL), result);
    assert_contains(rm_last_message(), words);
    assert_streams_as(f->rm, "out.rmpak", "the old pack");
    assert_int_equal(count_listed(f->rm, NULL), files);
}

static void a_failure_or_a_cancel_names_its_cause_and_leaves_the_old_file(void **state)
{
    fixture *f = *state;
    const rm_memory_file files[] = {{"a", "1", 1}, {"b", "22", 2}, {"c.bad", "3", 1}, {"d.bad", "4", 1}, {"A", "5", 1}};
    rm_pack_progress seen;
    rm_pack_desc desc = {.files = files, .file_count = 4, .threads = f->workers + 1};
    desc.progress = cancel_after_two;
    desc.user = &seen;
    assert_pack_fails(f, desc, RM_ERR_CANCELLED, "cancelled");
    assert_true(seen.files == 2 && seen.total_files == 4 && seen.bytes == 3 && seen.total_bytes == 5);
    desc.progress = NULL;
    desc.cooker = cook_upper;
    assert_pack_fails(f, desc, RM_ERR_CORRUPT, "\"c.bad\": it is burnt");
    desc.file_count = 5;
    assert_pack_fails(f, desc, RM_ERR_AMBIGUOUS, "\"A\"");
    assert_pack_fails(f, (rm_pack_desc){.folder = scratch_path(f->folder, "none")}, RM_ERR_NOT_FOUND, "none");
    assert_pack_fails(f, (rm_pack_desc){.file_count = 1}, RM_ERR_ARGUMENT, "list");
}

static bool scribble_after_the_first_job(const rm_pack_progress *progress, void *data)
{
    if (progress->bytes > 0)
        ((uint8_t *)data)[3 * MIB - 1] = 1;
    return true;
}

static void a_large_file_that_changes_while_it_is_packed_is_an_error(void **state)
{
    void *data = calloc(3, MIB);
    rm_pack_desc desc = {.files = &(rm_memory_file){"large", data, 3 * MIB}, .file_count = 1, .threads = 1};
    desc.progress = scribble_after_the_first_job;
    desc.user = data;
    assert_pack_fails(*state, desc, RM_ERR_IO, "changed while");
    free(data);
}

static void each_allocation_of_the_writer_may_fail(void **state)
{
    fixture *f = *state;
    uint8_t *prose = make_prose(2 * KIB, 1);
    scratch_write(f->folder, "in/a.txt", prose, 2 * KIB);
    const char *const order[] = {"b.up"};
    counting_allocator memory;
    bool refused = true;
    for (size_t allowed = 0; refused; allowed++) {
        rm_pack_desc desc = {scratch_path(f->folder, "in"), &(rm_memory_file){"b.up", prose, KIB}, 1, order, 1};
        desc.cooker = cook_upper;
        desc.threads = f->workers + 1;
        desc.allocator = counting_allocator_init(&memory);
        counting_allocator_refuse(&memory, allowed, 1);
        rm_result result = rm_pack_build(scratch_path(f->folder, "out.rmpak"), &desc, NULL);
        refused = counting_allocator_counts(&memory).refused > 0;
        if (result == RM_OK)
            assert_holds(f, scratch_path(f->folder, "out.rmpak"), "b.up:lz4 a.txt:zstd");
        else
            assert_result(result, refused ? RM_ERR_NO_MEMORY : RM_OK);
        assert_all_freed(&memory);
    }
    assert_int_equal(count_listed(f->rm, NULL), 2);
    free(prose);
}

static void a_stored_file_of_a_pack_in_memory_is_loaded_with_no_copy(void **state)
{
    fixture *f = *state;
    uint8_t *noise = make_noise(600 * KIB, 1);
    const rm_memory_file files[] = {{"a", "odd", 3}, {"b", noise, 600 * KIB}};
    size_t size;
    char *pack = slurp_file(write_pack(f, (rm_pack_desc){.files = files, .file_count = 2}, NULL), &size);
    char *aligned = memcpy(aligned_alloc(16, (size + 15) / 16 * 16), pack, size);
    must_mount(rm_mount_pack_memory(f->rm, aligned, size, NULL));
    const rm_bytes *bytes = rm_get(f->rm, rm_acquire(f->rm, rm_register_blob(f->rm), "b"));
    assert_true((const char *)bytes->data > aligned && (const char *)bytes->data < aligned + size);
    assert_true(memcmp(bytes->data, noise, 600 * KIB) == 0);

    fixture_restart(f, NULL, NULL);
    aligned[500 * KIB] ^= 1;
    must_mount(rm_mount_pack_memory(f->rm, aligned, size, NULL));
    assert_result(rm_status(f->rm, rm_acquire(f->rm, rm_register_blob(f->rm), "b")), RM_ERR_CORRUPT);
    fixture_restart(f, NULL, NULL);
    free(aligned);
    free(pack);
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
    rm_handle handle = rm_acquire(f->rm, type, name);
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
    rm_handle blob = rm_acquire(f->rm, rm_register_blob(f->rm), "a.up");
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
    assert_ok(rm_status(f->rm, handle));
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

static void a_newer_version_or_another_format_is_refused_by_name(void **state)
{
    fixture *f = *state;
    size_t size;
    char *pack = slurp_file(write_pack(f, (rm_pack_desc){0}, NULL), &size);
    pack[8] = 2;
    assert_not_mounted(rm_mount_pack_memory(f->rm, pack, size, NULL), RM_ERR_UNSUPPORTED, "version 2");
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
        WITH_MANAGER(files_come_from_the_folder_and_from_memory_in_the_order_asked_for),
        WITH_MANAGER(each_file_gets_the_codec_that_pays),
        WITH_MANAGER(equal_files_are_stored_once),
        WITH_MANAGER(the_same_input_gives_the_same_bytes_with_any_number_of_threads),
        WITH_MANAGER(a_pack_leaves_out_itself_and_what_the_filter_refuses),
        WITH_EACH_MANAGER(a_failure_or_a_cancel_names_its_cause_and_leaves_the_old_file),
        WITH_MANAGER(a_large_file_that_changes_while_it_is_packed_is_an_error),
        WITH_EACH_MANAGER(each_allocation_of_the_writer_may_fail),
        WITH_MANAGER(a_stored_file_of_a_pack_in_memory_is_loaded_with_no_copy),
        WITH_EACH_MANAGER(a_cooked_file_goes_only_to_a_loader_of_its_format),
        WITH_MANAGER(a_cooked_image_gives_the_same_pixels_with_the_same_params),
        WITH_MANAGER(a_pack_of_version_1_is_still_read),
        WITH_MANAGER(the_key_of_a_name_is_its_id),
        WITH_MANAGER(a_forged_index_spoils_only_the_entry_that_lies),
        WITH_MANAGER(a_newer_version_or_another_format_is_refused_by_name),
        WITH_MANAGER(a_file_past_four_gib_is_packed_and_streamed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
