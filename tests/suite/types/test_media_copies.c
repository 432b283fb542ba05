/* Unique copies of the ready-made types, and their way through a saved bank. */
#include "media.h"

enum { BLOB, TEXT, IMAGE, SOUND, KINDS };

static const char *const names[KINDS] = {"a.bin", "a.txt", "a.pgm", "a.wav"};

static void write_files(fixture *f)
{
    scratch_write_text(f->folder, names[BLOB], "abcd");
    scratch_write_text(f->folder, names[TEXT], "abcd");
    scratch_write_text(f->folder, names[IMAGE], "P5 1 2 65535 badc");
    save_sample(f, names[SOUND], sample_wav((wav_shape){1, 2, 16}, "abcd", 4));
}

static rm_type type_of(fixture *f, int kind)
{
    static rm_type (*const registers[KINDS])(rm_manager * rm) = {rm_register_blob, rm_register_text, rm_register_image,
                                                                 rm_register_sound};
    return registers[kind](f->rm);
}

static rm_handle acquire(fixture *f, int kind, bool unique)
{
    return rm_acquire_ex(f->rm,
                         &(rm_request){type_of(f, kind), names[kind], "rm.channels=1;rm.depth=16", .unique = unique});
}

/* Each kind's four bytes, after checking what describes them. */
static char *content_of(const void *data, int kind)
{
    const rm_bytes *blob = data;
    const rm_text *text = data;
    const rm_image *image = data;
    const rm_sound *sound = data;
    assert_non_null(data);
    switch (kind) {
    case BLOB:
        assert_int_equal(blob->size, 4);
        return (char *)blob->data;
    case TEXT:
        assert_true(text->length == 4 && text->chars[4] == '\0');
        return (char *)text->chars;
    case IMAGE:
        assert_true(image->width == 1 && image->height == 2 && image->format == RM_PIXELS_GRAY16 && image->size == 4);
        return (char *)image->pixels;
    default:
        assert_true(sound->sample_rate == 22050 && sound->channels == 2 && sound->frames == 1);
        return (char *)sound->samples;
    }
}

static void editing_a_unique_copy_leaves_the_original_alone(void **state)
{
    fixture *f = *state;
    write_files(f);
    for (int kind = 0; kind < KINDS; kind++) {
        rm_handle original = acquire(f, kind, false), copy = fixture_hold(f, acquire(f, kind, true));
        char *edited = content_of(rm_edit(f->rm, copy), kind);
        edited[0] = 'X';
        assert_memory_equal(content_of(data_of(f->rm, original), kind), "abcd", 4);
        assert_ok(rm_release(f->rm, original));
        rm_collect(f->rm);
        assert_memory_equal(edited, "Xbcd", 4);
    }
}

static void an_edited_copy_comes_back_from_a_saved_bank_without_its_file(void **state)
{
    fixture *f = *state;
    write_files(f);
    rm_bank bank = rm_bank_create(f->rm, "edits", RM_ANY_TYPE);
    rm_group group = rm_group_create(f->rm, bank, "all");
    for (int kind = 0; kind < KINDS; kind++) {
        rm_handle copy = fixture_hold(f, acquire(f, kind, true));
        content_of(rm_edit(f->rm, copy), kind)[3] = 'X';
        assert_ok(rm_group_add(f->rm, group, copy));
    }
    const char *path = scratch_path(f->folder, "edits.bank");
    assert_ok(rm_bank_save(f->rm, bank, path));

    fixture_restart(f, NULL, NULL);
    for (int kind = 0; kind < KINDS; kind++) {
        scratch_remove(f->folder, names[kind]);
        assert_true(type_of(f, kind));
    }
    group = rm_group_find(f->rm, rm_bank_load(f->rm, path), "all");
    assert_ok(rm_group_wait(f->rm, group, RM_FOREVER));
    rm_handle members[KINDS];
    assert_int_equal(rm_group_handles(f->rm, group, members, KINDS), KINDS);
    for (int kind = 0; kind < KINDS; kind++)
        assert_memory_equal(content_of(data_of(f->rm, members[kind]), kind), "abcX", 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(editing_a_unique_copy_leaves_the_original_alone),
        WITH_EACH_MANAGER(an_edited_copy_comes_back_from_a_saved_bank_without_its_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
