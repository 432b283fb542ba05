/* Composed and decomposed spellings are one name, and the ids of both keep working. The conformance suite has the part
 * that each kind of mount must pass. */
#include "files.h"

#include "base/compose.h"
#include "base/hash.h"
#include "base/utf8.h"

#include <utf8proc.h>

#define COMPOSED "ch" A_COMPOSED "teau.txt"
#define DECOMPOSED "ch" A_DECOMPOSED "teau.txt"

static const char *text_of(fixture *f, rm_handle handle)
{
    const rm_text *text = rm_get(f->rm, handle);
    return text ? text->chars : "";
}

static void both_spellings_give_one_resource(void **state)
{
    fixture *f = *state;
    rm_type text = rm_register_text(f->rm);
    scratch_write_text(f->folder, DECOMPOSED, "from a Mac");
    rm_handle first = rm_acquire(f->rm, text, DECOMPOSED);
    rm_handle second = rm_acquire_ex(f->rm, &(rm_request){.type = text, .name = "./" COMPOSED});
    assert_int_equal(first.bits, second.bits);
    assert_string_equal(text_of(f, first), "from a Mac");
    assert_string_equal(rm_name(f->rm, first), COMPOSED);
    assert_ok(rm_release(f->rm, first));
    assert_ok(rm_release(f->rm, second));
}

static void a_mod_overrides_the_other_spelling_and_is_watched(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, COMPOSED, "game");
    scratch_write_text(f->folder, "mod/" DECOMPOSED, "mod");
    rm_handle handle = rm_acquire(f->rm, rm_register_text(f->rm), COMPOSED);
    must_mount(rm_mount_dir(f->rm, scratch_path(f->folder, "mod"), &(rm_mount_desc){.watch = true}));
    UPDATE_UNTIL(f->rm, strcmp(text_of(f, handle), "mod") == 0);
    assert_lists(f->rm, "*", DECOMPOSED);
    scratch_write_text(f->folder, "mod/" DECOMPOSED, "edited");
    UPDATE_UNTIL(f->rm, strcmp(text_of(f, handle), "edited") == 0);
    assert_ok(rm_release(f->rm, handle));
}

static void two_files_with_one_name_are_ambiguous(void **state)
{
    fixture *f = *state;
    rm_memory_file files[] = {TEXT_FILE(COMPOSED, "one"), TEXT_FILE(DECOMPOSED, "other")};
    must_mount(rm_mount_memory(f->rm, files, 2, NULL));
    assert_open_fails(f->rm, COMPOSED, RM_ERR_AMBIGUOUS);
    assert_contains(rm_last_message(), "decomposed");
    assert_int_equal(count_listed(f->rm, NULL), 1);
}

static void the_id_of_each_spelling_still_finds_the_resource(void **state)
{
    fixture *f = *state;
    rm_type text = rm_register_text(f->rm);
    scratch_write_text(f->folder, COMPOSED, "text");
    rm_bank bank = rm_bank_create(f->rm, "caf" E_DECOMPOSED, RM_ANY_TYPE);
    rm_group group = rm_group_create(f->rm, bank, "level");
    rm_handle member = rm_acquire(f->rm, text, DECOMPOSED);
    assert_ok(rm_group_add(f->rm, group, member));

    const char *spellings[] = {COMPOSED, DECOMPOSED};
    for (size_t i = 0; i < 2; i++) {
        rm_id id = rmi_hash_bytes(spellings[i], strlen(spellings[i]));
        assert_true(rm_hash_name(spellings[i]) == id && rm_intern(f->rm, spellings[i]) == id);
        rm_handle by_id = rm_acquire_id(f->rm, text, id);
        assert_int_equal(by_id.bits, member.bits);
        assert_ok(rm_release(f->rm, by_id));
        rm_locator locator = {.bank = rm_hash_name("caf" E_DECOMPOSED), .resource = id};
        assert_int_equal(rm_locate(f->rm, locator).bits, member.bits);
    }
    assert_ok(rm_group_remove(f->rm, group, member));
    assert_true(rm_handle_is_null(rm_locate(f->rm, (rm_locator){.resource = rm_hash_name(DECOMPOSED)})));
    assert_ok(rm_release(f->rm, member));
    assert_ok(rm_bank_destroy(f->rm, bank));
}

static void a_choice_for_a_virtual_name_holds_for_both_spellings(void **state)
{
    fixture *f = *state;
    rm_type text = rm_register_text(f->rm);
    scratch_write_text(f->folder, "default.txt", "default");
    scratch_write_text(f->folder, "chosen.txt", "chosen");
    rm_handle handle = rm_acquire(f->rm, text, "virtual/th" E_COMPOSED "(default.txt)");
    assert_ok(rm_set_virtual(f->rm, text, "th" E_DECOMPOSED, "chosen.txt"));
    UPDATE_UNTIL(f->rm, strcmp(text_of(f, handle), "chosen") == 0);
    assert_ok(rm_release(f->rm, handle));
}

/* rmi_composed skips utf8proc for most characters. Each is tried after the kinds of letter that others combine with. */
static void the_shortcut_agrees_with_utf8proc_on_every_character(void **state)
{
    (void)state;
    const char *before[] = {"e" /* Latin */, "\xE3\x81\x8B" /* kana */, "\xEA\xB0\x80" /* a Hangul syllable */};
    for (uint32_t code = 0x80; code < 0x10000; code = code == 0xD7FF ? 0xE000 : code + 1) {
        for (size_t i = 0; i < sizeof before / sizeof *before; i++) {
            char name[16] = E_COMPOSED, buffer[RM_MAX_NAME + 1];
            size_t length = strlen(name);
            memcpy(name + length, before[i], strlen(before[i]));
            rmi_encode_utf8(code, name + length + strlen(before[i]));
            char *expected = (char *)utf8proc_NFC((const utf8proc_uint8_t *)name);
            assert_string_equal(rmi_composed(name, buffer), expected);
            free(expected);
        }
    }
}

static void what_cannot_be_composed_stays_as_it_is(void **state)
{
    (void)state;
    char buffer[RM_MAX_NAME + 1], grows[RM_MAX_NAME + 1] = "";
    for (size_t at = 0; at + 3 <= RM_MAX_NAME; at += 3)
        rmi_encode_utf8(0x0958, grows + at); /* whose composed form is two characters */
    const char *names[] = {E_DECOMPOSED "\xFF", "\xE3", "\xE2\x84\xAA.txt" /* the Kelvin sign */, grows};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_ptr_equal(rmi_composed(names[i], buffer), names[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(both_spellings_give_one_resource),
        WITH_MANAGER(a_mod_overrides_the_other_spelling_and_is_watched),
        WITH_MANAGER(two_files_with_one_name_are_ambiguous),
        WITH_MANAGER(the_id_of_each_spelling_still_finds_the_resource),
        WITH_MANAGER(a_choice_for_a_virtual_name_holds_for_both_spellings),
        cmocka_unit_test(the_shortcut_agrees_with_utf8proc_on_every_character),
        cmocka_unit_test(what_cannot_be_composed_stays_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
