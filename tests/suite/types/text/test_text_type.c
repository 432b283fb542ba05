/* The types "blob" and "text", and how ready-made types are registered. */
#include "media.h"

#define BYTES(literal) ((rm_bytes){literal, sizeof(literal) - 1})

static void assert_reads_as(fixture *f, rm_bytes file, const char *params, rm_bytes expected)
{
    rm_request request = {.type = rm_register_text(f->rm), .name = "a.txt", .params = params};
    const rm_text *text = data_of(f->rm, fixture_hold(f, load_bytes(f->rm, request, file)));
    assert_int_equal(text->length, expected.size);
    assert_memory_equal(text->chars, expected.data, expected.size + 1);
}

static void every_encoding_gives_the_same_utf8(void **state)
{
    fixture *f = *state;
    rm_bytes clean = BYTES("\xc3\xa9\xe2\x82\xac\r\n");
    assert_reads_as(f, clean, NULL, clean);
    assert_reads_as(f, BYTES("\xef\xbb\xbf\xc3\xa9\xe2\x82\xac\r\n"), NULL, clean);
    assert_reads_as(f, BYTES("\xe9\x80\r\n"), "rm.encoding=windows-1252", clean);
    assert_reads_as(f, BYTES("\xff\xfe\xe9\0\xac\x20\r\0\n\0"), NULL, clean);
    assert_reads_as(f, BYTES("\xfe\xff\0\xe9\x20\xac\0\r\0\n"), NULL, clean);
    assert_reads_as(f, BYTES("\xff\xfe\0\0\xe9\0\0\0\xac\x20\0\0\r\0\0\0\n\0\0\0"), NULL, clean);
    assert_reads_as(f, BYTES("\0\0\xfe\xff\0\0\0\xe9\0\0\x20\xac\0\0\0\r\0\0\0\n"), NULL, clean);
    assert_reads_as(f, BYTES("\xff\xfe\x3d\xd8\x00\xde"), NULL, BYTES("\xf0\x9f\x98\x80"));
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, ""), 0);
}

static void empty_files_and_inner_nuls_are_text(void **state)
{
    assert_reads_as(*state, BYTES(""), NULL, BYTES(""));
    assert_reads_as(*state, BYTES("\xef\xbb\xbf"), NULL, BYTES(""));
    assert_reads_as(*state, BYTES("\xff\xfe"), NULL, BYTES(""));
    assert_reads_as(*state, BYTES("a\0b"), NULL, BYTES("a\0b"));
}

static void assert_refused(fixture *f, rm_bytes file, const char *params, rm_result result, const char *part)
{
    rm_request request = {.type = rm_register_text(f->rm), .name = "a.txt", .params = params};
    assert_failed(f->rm, load_bytes(f->rm, request, file), result, part);
}

static void what_is_not_utf8_is_refused_with_its_line_and_the_cure(void **state)
{
    fixture *f = *state;
    assert_refused(f, BYTES("Größe\r\n\rcaf\xe9\n\xe9"), NULL, RM_ERR_CORRUPT, "line 3");
    assert_refused(f, BYTES("\xcf\xf0"), NULL, RM_ERR_CORRUPT, "rm.encoding");
    assert_refused(f, BYTES("\xc0\xaf"), NULL, RM_ERR_CORRUPT, "line 1");       /* overlong */
    assert_refused(f, BYTES("\n\xed\xa0\x81"), NULL, RM_ERR_CORRUPT, "line 2"); /* a surrogate */
    assert_refused(f, BYTES("cut \xe2\x82"), NULL, RM_ERR_CORRUPT, "line 1");
}

static void a_param_declares_the_encoding_unless_a_mark_does(void **state)
{
    fixture *f = *state;
    assert_reads_as(f, BYTES("\xcf\xf0\r\n"), "rm.encoding=CP1251;rm.newlines=lf", BYTES("Пр\n"));
    assert_reads_as(f, BYTES("\xf0\xd2"), "rm.encoding=koi8_r", BYTES("Пр"));
    assert_reads_as(f, BYTES("\x95\x5c\\"), "rm.encoding=Shift_JIS", BYTES("表\\"));
    assert_reads_as(f, BYTES("\xe0"), "rm.encoding=windows-1255", BYTES("\xd7\x90")); /* iconv holds it back */
    assert_reads_as(f, BYTES(""), "rm.encoding=CP1251", BYTES(""));
    assert_reads_as(f, BYTES("\xef\xbb\xbfПр"), "rm.encoding=CP1251", BYTES("Пр"));
    assert_refused(f, BYTES("a"), "rm.encoding=Klingon", RM_ERR_UNSUPPORTED, "Klingon");
    assert_refused(f, BYTES("a"), "rm.encoding=CP1252//IGNORE", RM_ERR_UNSUPPORTED, "encoding");
}

static void a_long_text_is_converted_whole(void **state)
{
    enum { LETTERS = 10000 };
    static char file[2 * LETTERS], expected[3 * LETTERS + 1];
    for (size_t i = 0; i < LETTERS; i++) {
        file[2 * i] = '\x95';
        file[2 * i + 1] = '\x5c';
        memcpy(expected + 3 * i, "表", sizeof "表");
    }
    assert_reads_as(*state, (rm_bytes){file, sizeof file}, "rm.encoding=CP932",
                    (rm_bytes){expected, sizeof expected - 1});
}

static void damage_in_a_declared_encoding_is_refused_with_its_line(void **state)
{
    fixture *f = *state;
    assert_refused(f, BYTES("\xef\xbb\xbf\xc3\xa9\n\n\xe9!\n"), NULL, RM_ERR_CORRUPT, "line 3");
    assert_refused(f, BYTES("\xff\xfe\n\0\x3d\xd8!\0"), NULL, RM_ERR_CORRUPT, "line 2");
    assert_refused(f, BYTES("\xff\xfe!\0?"), NULL, RM_ERR_CORRUPT, "UTF-16");
    assert_refused(f, BYTES("\x95\x5c\n\x95"), "rm.encoding=CP932", RM_ERR_CORRUPT, "line 2");
}

static void utf16_without_a_mark_is_refused_until_it_is_declared(void **state)
{
    fixture *f = *state;
    assert_refused(f, BYTES("H\0i\0!\0"), NULL, RM_ERR_CORRUPT, "UTF-16");
    assert_refused(f, BYTES("\x2f\x04 \0\x38\x04"), NULL, RM_ERR_CORRUPT, "UTF-16"); /* two Russian words */
    assert_refused(f, BYTES("\0H\0i\n"), NULL, RM_ERR_CORRUPT, "line 1");
    assert_reads_as(f, BYTES("H\0i\0!\0"), "rm.encoding=UTF-16LE", BYTES("Hi!"));
    assert_reads_as(f, BYTES("a\0b\0c\0"), "rm.encoding=UTF-8", BYTES("a\0b\0c\0"));
    assert_reads_as(f, BYTES("end\0"), NULL, BYTES("end\0"));
}

static void a_saved_text_that_is_not_utf8_is_not_restored(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "a.txt", "cafe");
    rm_handle copy =
        rm_acquire_ex(f->rm, &(rm_request){.type = rm_register_text(f->rm), .name = "a.txt", .unique = true});
    ((char *)((rm_text *)rm_edit(f->rm, copy))->chars)[3] = '\xe9';
    rm_bank bank = rm_bank_create(f->rm, "edits", RM_ANY_TYPE);
    assert_ok(rm_group_add(f->rm, rm_group_create(f->rm, bank, "all"), copy));
    assert_ok(rm_release(f->rm, copy));
    const char *path = scratch_path(f->folder, "edits.bank");
    assert_ok(rm_bank_save(f->rm, bank, path));
    assert_logged(&f->log, "UTF-8");
    assert_ok(rm_bank_destroy(f->rm, bank));

    bank = rm_bank_load(f->rm, path);
    assert_result(rm_group_wait(f->rm, rm_group_find(f->rm, bank, "all"), RM_FOREVER), RM_ERR_CORRUPT);
    assert_ok(rm_bank_destroy(f->rm, bank));
}

static void line_ends_are_unified_on_request(void **state)
{
    fixture *f = *state;
    assert_reads_as(f, BYTES("a\r\nb\rc\n\r\r\nd\r"), "rm.newlines=lf", BYTES("a\nb\nc\n\n\nd\n"));
    rm_request bad = {.type = rm_register_text(f->rm), .name = "a.txt", .params = "rm.newlines=dos"};
    assert_failed(f->rm, load_bytes(f->rm, bad, BYTES("a")), RM_ERR_ARGUMENT, "rm.newlines");
}

static void text_reads_any_file_and_claims_only_txt(void **state)
{
    fixture *f = *state;
    rm_type text = rm_register_text(f->rm);
    assert_true(rm_register_blob(f->rm));
    scratch_write_text(f->folder, "water.glsl", "void main() {}");
    const rm_text *shader = data_of(f->rm, fixture_hold(f, rm_acquire(f->rm, text, "water.glsl")));
    assert_string_equal(shader->chars, "void main() {}");
    assert_int_equal(rm_type_for_name(f->rm, "README.TXT"), text);
    assert_int_equal(rm_type_for_name(f->rm, "water.glsl"), 0);
}

static void a_blob_is_the_files_bytes_aligned(void **state)
{
    fixture *f = *state;
    scratch_write(f->folder, "a.bin", "\xff\xfe\0\1", 4);
    scratch_write(f->folder, "empty", "", 0);
    const rm_bytes *blob = data_of(f->rm, fixture_hold(f, rm_acquire(f->rm, rm_register_blob(f->rm), "a.bin")));
    assert_int_equal(blob->size, 4);
    assert_memory_equal(blob->data, "\xff\xfe\0\1", 4);
    assert_int_equal((uintptr_t)blob->data % 16, 0);
    blob = data_of(f->rm, fixture_hold(f, rm_acquire(f->rm, rm_register_blob(f->rm), "empty")));
    assert_int_equal(blob->size, 0);
}

static void loads_survive_lack_of_memory(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "a.txt",
                       "\xef\xbb\xbf"
                       "café");
    assert_survives_lack_of_memory(f, rm_register_text(f->rm), "a.txt");
    assert_survives_lack_of_memory(f, rm_register_blob(f->rm), "a.txt");
}

static void a_registration_that_ran_out_of_memory_is_finished_by_the_next(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "a.md", "words");
    rm_type first = 0;
    for (size_t allowed = 0; !first; allowed++) {
        fixture_restart(f, NULL, NULL);
        counting_allocator_refuse(&f->memory, allowed, SIZE_MAX);
        first = rm_register_text(f->rm);
        counting_allocator_refuse(&f->memory, 0, 0);
        if (!first)
            assert_result(rm_last_result(), RM_ERR_NO_MEMORY);
        rm_type text = rm_register_text(f->rm);
        assert_int_equal(rm_type_for_name(f->rm, "a.txt"), text);
        assert_ok(rm_release(f->rm, rm_acquire(f->rm, text, "a.md")));
    }
}

typedef struct racer {
    rm_manager *rm;
    test_gate *start;
    pthread_t thread;
    rm_type image, claimant;
} racer;

static void *race(void *argument)
{
    racer *self = argument;
    gate_pass(self->start);
    self->image = rm_register_image(self->rm);
    self->claimant = rm_type_for_name(self->rm, "a.png"); /* whose loaders come last */
    return NULL;
}

static void threads_that_race_to_register_all_get_the_finished_type(void **state)
{
    fixture *f = *state;
    for (int round = 0; round < 50; round++) {
        fixture_restart(f, NULL, NULL);
        test_gate start;
        gate_init(&start);
        racer racers[4];
        for (size_t i = 0; i < COUNT(racers); i++) {
            racers[i] = (racer){.rm = f->rm, .start = &start};
            assert_int_equal(pthread_create(&racers[i].thread, NULL, race, &racers[i]), 0);
        }
        gate_await(&start, COUNT(racers));
        gate_open(&start);
        for (size_t i = 0; i < COUNT(racers); i++)
            pthread_join(racers[i].thread, NULL);
        gate_destroy(&start);
        rm_type image = rm_find_type(f->rm, "image");
        for (size_t i = 0; i < COUNT(racers); i++)
            assert_true(image && racers[i].image == image && racers[i].claimant == image);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(every_encoding_gives_the_same_utf8),
        WITH_MANAGER(empty_files_and_inner_nuls_are_text),
        WITH_MANAGER(what_is_not_utf8_is_refused_with_its_line_and_the_cure),
        WITH_MANAGER(a_param_declares_the_encoding_unless_a_mark_does),
        WITH_MANAGER(a_long_text_is_converted_whole),
        WITH_MANAGER(damage_in_a_declared_encoding_is_refused_with_its_line),
        WITH_MANAGER(utf16_without_a_mark_is_refused_until_it_is_declared),
        WITH_MANAGER(a_saved_text_that_is_not_utf8_is_not_restored),
        WITH_MANAGER(line_ends_are_unified_on_request),
        WITH_MANAGER(text_reads_any_file_and_claims_only_txt),
        WITH_EACH_MANAGER(a_blob_is_the_files_bytes_aligned),
        WITH_MANAGER(loads_survive_lack_of_memory),
        WITH_MANAGER(a_registration_that_ran_out_of_memory_is_finished_by_the_next),
        WITH_MANAGER(threads_that_race_to_register_all_get_the_finished_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
