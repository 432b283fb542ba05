/* The types "blob" and "text", and how ready-made types are registered. */
#include "media.h"

#define BYTES(literal) ((rm_bytes){literal, sizeof(literal) - 1})
#define FFFD "\xef\xbf\xbd"

static void assert_reads_as(fixture *f, rm_bytes file, const char *params, rm_bytes expected)
{
    rm_request request = {.type = rm_register_text(f->rm), .name = "a.txt", .params = params};
    const rm_text *text = data_of(f->rm, load_bytes(f->rm, request, file));
    assert_int_equal(text->length, expected.size);
    assert_memory_equal(text->chars, expected.data, expected.size + 1);
}

static void every_encoding_gives_the_same_utf8(void **state)
{
    fixture *f = *state;
    rm_bytes clean = BYTES("\xc3\xa9\xe2\x82\xac\r\n");
    assert_reads_as(f, clean, NULL, clean);
    assert_reads_as(f, BYTES("\xef\xbb\xbf\xc3\xa9\xe2\x82\xac\r\n"), NULL, clean);
    assert_reads_as(f, BYTES("\xe9\x80\r\n"), NULL, clean);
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

static void overlong_forms_and_surrogates_are_not_taken_for_utf8(void **state)
{
    assert_reads_as(*state, BYTES("\xc0\xaf"), NULL, BYTES("\xc3\x80\xc2\xaf"));
    assert_reads_as(*state, BYTES("\xed\xa0\x81"), NULL, BYTES("\xc3\xad\xc2\xa0\xc2\x81"));
}

static void damage_after_a_byte_order_mark_is_replaced_and_its_line_logged(void **state)
{
    fixture *f = *state;
    assert_reads_as(f, BYTES("\xef\xbb\xbf\xc3\xa9\n\n\xe9!\n"), NULL, BYTES("\xc3\xa9\n\n" FFFD "!\n"));
    assert_logged(&f->log, "line 3");
    assert_reads_as(f, BYTES("\xff\xfe\x3d\xd8!\0\0\xdc?"), NULL, BYTES(FFFD "!" FFFD FFFD));
    assert_logged(&f->log, "3 in all");
}

static void utf16_without_a_mark_is_warned_of(void **state)
{
    fixture *f = *state;
    assert_reads_as(f, BYTES("H\0i\0!\0"), NULL, BYTES("H\0i\0!\0"));
    assert_logged(&f->log, "looks like UTF-16");
}

static void line_ends_are_unified_on_request(void **state)
{
    fixture *f = *state;
    assert_reads_as(f, BYTES("a\r\nb\rc\n\r\r\nd\r"), "rm.newlines=lf", BYTES("a\nb\nc\n\n\nd\n"));
    rm_request bad = {.type = rm_register_text(f->rm), .name = "a.txt", .params = "rm.newlines=dos"};
    assert_failed(f->rm, load_bytes(f->rm, bad, BYTES("a")), RM_ERR_ARGUMENT, "rm.newlines can't be \"dos\"");
}

static void text_reads_any_file_and_claims_only_txt(void **state)
{
    fixture *f = *state;
    rm_type text = rm_register_text(f->rm);
    assert_true(rm_register_blob(f->rm));
    scratch_write_text(f->folder, "water.glsl", "void main() {}");
    const rm_text *shader = data_of(f->rm, rm_acquire(f->rm, text, "water.glsl"));
    assert_string_equal(shader->chars, "void main() {}");
    assert_int_equal(rm_type_for_name(f->rm, "README.TXT"), text);
    assert_int_equal(rm_type_for_name(f->rm, "water.glsl"), 0);
}

static void a_blob_is_the_files_bytes_aligned(void **state)
{
    fixture *f = *state;
    scratch_write(f->folder, "a.bin", "\xff\xfe\0\1", 4);
    scratch_write(f->folder, "empty", "", 0);
    const rm_bytes *blob = data_of(f->rm, rm_acquire(f->rm, rm_register_blob(f->rm), "a.bin"));
    assert_int_equal(blob->size, 4);
    assert_memory_equal(blob->data, "\xff\xfe\0\1", 4);
    assert_int_equal((uintptr_t)blob->data % 16, 0);
    blob = data_of(f->rm, rm_acquire(f->rm, rm_register_blob(f->rm), "empty"));
    assert_int_equal(blob->size, 0);
}

static void loads_survive_lack_of_memory(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "a.txt", "caf\xe9");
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
        WITH_MANAGER(overlong_forms_and_surrogates_are_not_taken_for_utf8),
        WITH_MANAGER(damage_after_a_byte_order_mark_is_replaced_and_its_line_logged),
        WITH_MANAGER(utf16_without_a_mark_is_warned_of),
        WITH_MANAGER(line_ends_are_unified_on_request),
        WITH_MANAGER(text_reads_any_file_and_claims_only_txt),
        WITH_EACH_MANAGER(a_blob_is_the_files_bytes_aligned),
        WITH_MANAGER(loads_survive_lack_of_memory),
        WITH_MANAGER(a_registration_that_ran_out_of_memory_is_finished_by_the_next),
        WITH_MANAGER(threads_that_race_to_register_all_get_the_finished_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
