/* The resmgr tool, run as a program. */
#include "archives.h"
#include "tool.h"

#include "base/os/file.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#define PIXEL "P6 1 1 255\nrgb" /* an image */

/* damaged is the index of an item whose data gets a flipped bit, or -1. */
static void write_zip(scratch_folder *folder, const zip_item *items, int count, int damaged)
{
    zip_builder zip = {0};
    for (int i = 0; i < count; i++) {
        size_t data = zip_add(&zip, items[i]);
        if (i == damaged)
            zip.out.bytes[data] ^= 1;
    }
    byte_buffer made = zip_finish(&zip);
    scratch_write(folder, "a.zip", made.bytes, made.size);
    free(made.bytes);
}

static void help_and_version_succeed(void **state)
{
    assert_contains(TOOL(0, *state, "--help")->out, "extract");
    assert_contains(TOOL(0, *state, "pack", "--help")->out, "--order SAVED_BANK");
    assert_contains(TOOL(0, *state, "help", "extract")->out, "--force");
    assert_string_equal(TOOL(0, *state, "--version")->out, "resmgr " RM_VERSION_STRING "\n");
}

static void a_wrong_command_line_says_what_is_wrong_and_exits_with_2(void **state)
{
    assert_contains(TOOL(2, *state, NULL)->err, "Usage");
    assert_contains(TOOL(2, *state, "peck")->err, "no command peck");
    assert_contains(TOOL(2, *state, "pack", "in")->err, "needs --output FILE");
    assert_contains(TOOL(2, *state, "pack", "-o", "a")->err, "needs FOLDER");
    assert_contains(TOOL(2, *state, "pack", "in", "-o")->err, "needs a value");
    assert_contains(TOOL(2, *state, "pack", "in", "-oa", "--cook=no")->err, "takes no value");
    assert_contains(TOOL(2, *state, "pack", "in", "-oa", "--codec=rar")->err, "not \"rar\"");
    assert_contains(TOOL(2, *state, "pack", "in", "-oa", "-j", "-1")->err, "a number from 1");
    assert_contains(TOOL(2, *state, "list", "a", "b")->err, "\"b\" is one argument too many");
    assert_contains(TOOL(2, *state, "list", "--jso", "--json")->out, "\"message\": \"list has no option --jso\"");
    assert_int_equal(count_entries(scratch_root(*state)), 0);
}

static void what_cannot_be_done_exits_with_3_and_still_gives_whole_json(void **state)
{
    scratch_write_text(*state, "-notes", "no archive");
    assert_contains(TOOL(3, *state, "verify", "none.zip")->err, "none.zip");
    assert_contains(TOOL(3, *state, "check", "none")->err, "none");
    assert_contains(TOOL(3, *state, "pack", "none", "-o", "a.rmpak")->err, "none");
    assert_contains(TOOL(3, *state, "extract", "none.zip", "-o", "out")->err, "none.zip");
    const char *json = TOOL(3, *state, "list", "--json", "--", "-notes")->out;
    assert_contains(json, "{\n  \"entries\": [],\n  \"problems\": [],\n  \"warnings\": [],\n  \"error\": {\n"
                          "    \"result\": \"RM_ERR_CORRUPT\",\n");
    assert_contains(json, "\"\n  },\n  \"ok\": false\n}\n");
    assert_int_equal(count_entries(scratch_root(*state)), 1);
}

static void a_zip_is_not_taken_for_a_folder_or_a_pack(void **state)
{
    scratch_write_text(*state, "in/a.txt", "a");
    scratch_write_text(*state, "old.zip", "old");
    assert_contains(TOOL(2, *state, "pack", "in", "-o", "old.zip")->err, "name it \"old.rmpak\"");
    assert_contains(TOOL(2, *state, "package", "in", "a.xml", "-o", "NEW.ZIP")->err, "name it \"NEW.rmpak\"");
    assert_contains(TOOL(2, *state, "pack", "old.zip", "-o", "a.rmpak")->err, "resmgr extract");
    assert_contains(TOOL(2, *state, "publish", "old.zip", "-o", "site")->err, "resmgr extract");
    assert_contains(TOOL(2, *state, "catalog", "--user", "old.zip")->err, "not a folder");
    assert_file_is(*state, "old.zip", "old");
    assert_int_equal(count_entries(scratch_root(*state)), 2);
}

static void a_folder_survives_pack_verify_and_extract(void **state)
{
    scratch_write_text(*state, "in/a.txt", "same");
    scratch_write_text(*state, "in/Deep/er/b c.txt", "same");
    scratch_write_text(*state, "in/empty", "");
    scratch_write_text(*state, "in/Deep/source.psd", "layers");
    scratch_write_text(*state, "in/.git/HEAD", "main");
    const tool_run *run = TOOL(0, *state, "pack", "in", "-o", "a.rmpak", "-x", "**/*.psd", "-x", ".git/**", "--json");
    assert_contains(run->out, "\"files\": 3,\n  \"cooked_files\": 0,\n  \"shared_files\": 1,\n  \"bytes\": 8,");
    assert_string_equal(run->err, "");
    assert_string_equal(TOOL(0, *state, "verify", "a.rmpak")->out, "a.rmpak: 3 files, 8 B, 0 problems\n");
    assert_string_equal(TOOL(0, *state, "extract", "a.rmpak", "-o", "out/new", "-q")->out, "");
    assert_file_is(*state, "out/new/a.txt", "same");
    assert_file_is(*state, "out/new/Deep/er/b c.txt", "same");
    assert_file_is(*state, "out/new/empty", "");
    assert_int_equal(count_entries(scratch_path(*state, "out/new")), 3);
}

static void cooked_images_list_verify_and_check_but_do_not_extract(void **state)
{
    scratch_write_text(*state, "in/dot.ppm", PIXEL);
    scratch_write_text(*state, "in/a.txt", "text");
    assert_contains(TOOL(0, *state, "pack", "in", "-o", "a.rmpak", "--cook", "--codec", "store")->out, "1 cooked");
    assert_contains(TOOL(0, *state, "list", "a.rmpak")->out, "store   image  dot.ppm\n");
    TOOL(0, *state, "verify", "a.rmpak");
    assert_contains(TOOL(0, *state, "check", "a.rmpak")->out, "2 files, 2 loaded, 0 problems");
    assert_contains(TOOL(1, *state, "extract", "a.rmpak", "-o", "out")->err, "cooked");
    assert_int_equal(count_entries(scratch_path(*state, "out")), 1);

    scratch_write_text(*state, "in/broken.png", "no image");
    assert_contains(TOOL(3, *state, "pack", "in", "-o", "a.rmpak", "--cook")->err, "broken.png");
}

static void a_saved_bank_orders_a_pack(void **state)
{
    fixture *f = *state;
    const char *const names[] = {"c.txt", "a.txt", "b.txt"};
    for (size_t i = 0; i < 3; i++)
        scratch_write_text(f->folder, names[i], names[i]);
    rm_bank bank = rm_bank_create(f->rm, "level", RM_ANY_TYPE);
    rm_group group = rm_group_create(f->rm, bank, "start");
    for (size_t i = 0; i < 2; i++)
        rm_group_load(f->rm, group, rm_register_text(f->rm), names[i]);
    assert_ok(rm_group_wait(f->rm, group, RM_FOREVER));
    assert_ok(rm_bank_save(f->rm, bank, scratch_path(f->folder, "level.bank")));

    TOOL(0, f->folder, "pack", ".", "-o", "a.rmpak", "--order", "level.bank");
    const char *listed = TOOL(0, f->folder, "list", "a.rmpak")->out;
    for (size_t i = 0; i < 3; i++)
        assert_non_null(listed = strstr(listed, names[i]));
    assert_contains(TOOL(3, f->folder, "pack", ".", "-o", "a.rmpak", "--order", "a.txt")->err, "a.txt");
}

static void an_ordered_manifest_brings_its_eager_files_along(void **state)
{
    fixture *f = *state;
    if (!RMI_HAS_XML)
        skip_because("this build has no XML");
    const char *const names[] = {"z/level.xml", "z/y.txt", "room.xml", "w.txt", "v.txt", "a.txt", "lazy.txt"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        scratch_write_text(f->folder, names[i], names[i]);
    scratch_write_text(f->folder, "z/level.xml",
                       "<Resource name='level'><Files><File src='./y.txt'/><File src='room.xml'/>"
                       "<File src='lazy.txt' load='lazy'/><File src='gone.xml'/></Files></Resource>");
    scratch_write_text(f->folder, "room.xml",
                       "<Resource name='room'><Files><File src='w.txt'/><File src='z/level.xml'/></Files></Resource>");
    rm_bank bank = rm_bank_create(f->rm, "level", RM_ANY_TYPE);
    rm_group group = rm_group_create(f->rm, bank, "start");
    rm_group_load(f->rm, group, rm_register_manifest(f->rm), "z/level.xml");
    rm_group_load(f->rm, group, rm_register_text(f->rm), "v.txt");
    assert_ok(rm_bank_save(f->rm, bank, scratch_path(f->folder, "level.bank")));

    TOOL(0, f->folder, "pack", ".", "-o", "a.rmpak", "--order", "level.bank");
    const char *listed = TOOL(0, f->folder, "list", "a.rmpak")->out;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_non_null(listed = strstr(listed, names[i]));
}

static void an_interrupted_pack_leaves_the_old_file_and_nothing_else(void **state)
{
    for (int i = 0; i < 2000; i++) { /* minutes of work, in no space */
        char name[32];
        snprintf(name, sizeof name, "in/%d", i);
        assert_int_equal(truncate(scratch_write_text(*state, name, ""), 100 << 20), 0);
    }
    scratch_write_text(*state, "out/a.rmpak", "the old pack");
    const char *out = scratch_path(*state, "out");
    const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        static tool_run run;
        tool_start(&run, *state, (const char *[]){"pack", "in", "-o", "out/a.rmpak", "-j2", NULL}, -1);
        WAIT_UNTIL(count_entries(out) == 2);
        process_signal(run.process, signals[i]);
        tool_finish(&run);
        assert_int_equal(run.code, 130);
        assert_file_is(*state, "out/a.rmpak", "the old pack");
        assert_int_equal(count_entries(out), 1);
    }
}

static void a_terminal_gets_a_progress_bar(void **state)
{
    int screen, terminal = open_terminal(&screen);
    scratch_write_text(*state, "in/a.txt", "a");
    static tool_run run;
    tool_start(&run, *state, (const char *[]){"pack", "in", "-o", "a.rmpak", NULL}, screen);
    tool_finish(&run);
    assert_int_equal(write(screen, "$", 1), 1);
    char shown[4096] = "";
    for (size_t length = 0; !strchr(shown, '$'); length = strlen(shown))
        assert_true(read(terminal, shown + length, sizeof shown - 1 - length) > 0);
    assert_contains(shown, "\rpack [...");
    assert_contains(shown, " \r$"); /* it is wiped at the end */
    close(screen);
    close(terminal);
}

static void json_keeps_odd_names_as_text(void **state)
{
    write_zip(*state, (zip_item[]){{"\"\xC3\xA9\xC2\x9B", "123456789"}, {"link", "x", .unix_mode = 0120777}}, 2, -1);
    assert_string_equal(
        TOOL(0, *state, "list", "a.zip", "--json")->out,
        "{\n  \"entries\": [\n"
        "    {\"name\": \"\\\"\xC3\xA9\\u009b\", \"size\": 9, \"stored_size\": 9, \"codec\": \"store\", "
        "\"cooked\": null, \"checksum\": \"cbf43926\"}\n"
        "  ],\n  \"files\": 1,\n  \"bytes\": 9,\n  \"problems\": [],\n  \"warnings\": [\n"
        "    \"zip \\\"a.zip\\\": skipped an entry: \\\"link\\\" is a symbolic link\"\n"
        "  ],\n  \"ok\": true\n}\n");
    assert_null(strstr(TOOL(0, *state, "list", "a.zip")->out, "\xC2\x9B"));
    if (!ON_WINDOWS) /* whose arguments are UTF-16 */
        assert_contains(TOOL(3, *state, "list", "stray\xFF", "--json")->out, "stray\\\\xFF");
}

static void a_damaged_file_is_named_and_not_extracted(void **state)
{
    write_zip(*state, (zip_item[]){{"bad.bin", "bad"}, {"good.bin", "good"}}, 2, 0);
    TOOL(0, *state, "list", "a.zip");
    const char *problem = "{\"name\": \"bad.bin\", \"result\": \"RM_ERR_CORRUPT\", \"message\": ";
    assert_contains(TOOL(1, *state, "verify", "a.zip", "--json")->out, problem);
    assert_contains(TOOL(1, *state, "check", "a.zip", "--json")->out, problem);
    assert_contains(TOOL(1, *state, "extract", "a.zip", "-o", "out", "--json")->out, problem);
    assert_file_is(*state, "out/good.bin", "good");
    assert_int_equal(count_entries(scratch_path(*state, "out")), 1);
}

static void extract_never_writes_outside_its_target(void **state)
{
    const zip_item items[] = {
        {"../safe/up", "x"},
        {"..\\safe\\up", "x"},
        {".. /safe/up", "x"},
        {"/rooted", "inside"},
        {"door/through", "x"},
        {"alias", "x"},
        {"made", "../safe", .unix_mode = 0120777},
        {"made/via", "inside"},
    };
    write_zip(*state, items, COUNT_OF(items), -1);
    scratch_write_text(*state, "safe/keep", "mine");
    scratch_make_folder(*state, "out");
    assert_int_equal(symlink("../safe", scratch_path(*state, "out/door")), 0);
    assert_int_equal(symlink("../safe/keep", scratch_path(*state, "out/alias")), 0);
    assert_contains(TOOL(1, *state, "extract", "a.zip", "-o", "out", "--force")->out, "2 files, 12 B, 3 problems");
    assert_file_is(*state, "safe/keep", "mine");
    assert_int_equal(count_entries(scratch_path(*state, "safe")), 1);
    assert_file_is(*state, "out/rooted", "inside");
    assert_file_is(*state, "out/made/via", "inside");
}

static void extract_takes_globs_and_replaces_files_only_with_force(void **state)
{
    write_zip(*state, (zip_item[]){{"a.txt", "new"}, {"b.png", "b"}}, 2, -1);
    scratch_write_text(*state, "out/a.txt", "edited");
    assert_contains(TOOL(1, *state, "extract", "a.zip", "*.txt", "-o", "out")->err, "--force");
    assert_file_is(*state, "out/a.txt", "edited");
    assert_contains(TOOL(0, *state, "extract", "a.zip", "*.txt", "a.*", "-o", "out", "-f")->out, "1 file,");
    assert_file_is(*state, "out/a.txt", "new");
    assert_contains(TOOL(1, *state, "extract", "a.zip", "*.ogg", "-o", "out")->err, "*.ogg: no file matches");
    assert_int_equal(count_entries(scratch_path(*state, "out")), 1);
}

static void root_and_encoding_apply_to_each_command_that_opens_a_zip(void **state)
{
    const zip_item items[] = {{"README", "r"}, {"Mod/\x83\x41.ppm", PIXEL}, {"Mod/bad.bin", "bad"}};
    write_zip(*state, items, COUNT_OF(items), 2);
    const char *listed = TOOL(0, *state, "list", "a.zip", "--root", "mod/", "--encoding", "CP932")->out;
    assert_contains(listed, " \xE3\x82\xA2.ppm\n");
    assert_contains(listed, "2 files");
    assert_contains(TOOL(1, *state, "verify", "a.zip", "--root", "Mod")->out, "2 files");
    assert_contains(TOOL(1, *state, "check", "a.zip", "--root", "Mod", "--encoding", "CP932")->out,
                    "2 files, 1 loaded, 1 problem");
    TOOL(0, *state, "extract", "a.zip", "\xE3\x82\xA2.ppm", "-o", "out", "--root", "Mod", "--encoding", "CP932");
    assert_file_is(*state, "out/\xE3\x82\xA2.ppm", PIXEL);
    assert_contains(TOOL(3, *state, "list", "a.zip", "--root", "Mo")->err, "--root");
}

static void check_reports_broken_files_and_case_twins_in_folders_and_archives(void **state)
{
    const zip_item items[] = {{"dot.ppm", PIXEL},   {"cut.png", "\x89PNG\r\n\x1a\n"},
                              {"hiss.wav", "RIFF"}, {"level.dat", "?"},
                              {"Twin.dat", "1"},    {"twin.dat", "2"}};
    write_zip(*state, items, COUNT_OF(items), -1);
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        char name[32];
        snprintf(name, sizeof name, "in/%s", items[i].name);
        scratch_write_text(*state, name, items[i].data);
    }
    const char *const paths[] = {"a.zip", "in"};
    bool keeps_twins = count_entries(scratch_path(*state, "in")) == COUNT_OF(items);
    for (int i = 0; i <= keeps_twins; i++) {
        const tool_run *run = TOOL(1, *state, "check", paths[i]);
        assert_contains(run->out, "5 files, 1 loaded, 3 problems");
        assert_contains(run->err, "cut.png: ");
        assert_contains(run->err, "hiss.wav: ");
        assert_contains(run->err, "Twin.dat\"");
        assert_contains(run->err, "twin.dat\"");
    }
}

static void check_loads_more_files_than_it_holds_at_once(void **state)
{
    for (int i = 0; i < 40; i++) {
        char name[32];
        snprintf(name, sizeof name, "in/%02d.ppm", i);
        scratch_write_text(*state, name, i % 20 == 1 ? "P6 broken" : PIXEL);
    }
    const tool_run *run = TOOL(1, *state, "check", "in");
    assert_contains(run->out, "40 files, 38 loaded, 2 problems");
    assert_contains(run->err, "21.ppm");
}

static void check_reports_what_a_manifest_lacks(void **state)
{
    if (!RMI_HAS_XML)
        skip_because("RESMGR_XML is off");
    scratch_write_text(*state, "in/dot.ppm", PIXEL);
    scratch_write_text(*state, "in/settings.xml", "<Settings/>");
    scratch_write_text(*state, "in/pit.xml",
                       "<Resource name='pit'><Files><File id='a' type='image' src='./dot.ppm'/>"
                       "<File id='b' type='image' src='./floor.ppm'/><File id='c' type='mesh' src='./rock.obj'/>"
                       "<File id='d' type='image' src='./extra.ppm' optional='true'/></Files></Resource>");
    const tool_run *run = TOOL(1, *state, "check", "in");
    assert_contains(run->out, "2 problems");
    assert_contains(run->err, "pit.xml: it needs \"floor.ppm\"");
    assert_contains(run->err, "pit.xml: it needs \"rock.obj\"");

    scratch_write_text(*state, "in/floor.ppm", PIXEL);
    scratch_write_text(*state, "in/rock.obj", "v 0 0 0");
    TOOL(0, *state, "check", "in");
    scratch_write_text(*state, "in/settings.xml", "<Settings>");
    assert_contains(TOOL(1, *state, "check", "in")->err, "settings.xml: ");
}

static void the_attribute_files_of_macos_are_not_taken_for_images(void **state)
{
    static const char apple_double[] = "\0\5\26\7\0\2\0\0Mac OS X        \0\0";
    scratch_write_text(*state, "in/dot.ppm", PIXEL);
    scratch_write(*state, "in/._dot.ppm", apple_double, sizeof apple_double - 1);
    scratch_write(*state, "in/__MACOSX/._dot.ppm", apple_double, sizeof apple_double - 1);
    assert_contains(TOOL(0, *state, "check", "in")->out, "3 files, 1 loaded, 0 problems");
    assert_contains(TOOL(0, *state, "pack", "in", "-o", "a.rmpak", "--cook", "--dot-files")->out, "3 files (1 cooked");
}

static void an_exclusion_that_matches_nothing_is_a_warning(void **state)
{
    scratch_write_text(*state, "in/art/hero.psd", "layers");
    const tool_run *run = TOOL(0, *state, "pack", "in", "-o", "a.rmpak", "-x", "art/**", "-x", "*.psd", "-x", "art");
    assert_contains(run->err, "--exclude \"*.psd\": no file matches");
    assert_contains(run->err, "--exclude \"art\": no file matches");
    assert_null(strstr(run->err, "art/**"));
}

static void check_warns_of_what_a_mount_would_hide(void **state)
{
    scratch_write_text(*state, "in/art/dot.ppm", PIXEL);
    skip_on_windows("Windows allows no such names");
    scratch_write_text(*state, "in/art/ui\\dot.ppm", PIXEL);
    assert_int_equal(symlink("moved.ppm", scratch_path(*state, "in/art/lost.ppm")), 0);
    assert_int_equal(symlink("art/dot.ppm", scratch_path(*state, "in/alias.ppm")), 0);
    const tool_run *run = TOOL(0, *state, "check", "in");
    assert_contains(run->out, "2 files, 2 loaded, 0 problems");
    assert_contains(run->err, "\"art/ui\\dot.ppm\" is left out: no resource can have that name");
    assert_contains(run->err, "\"art/lost.ppm\" is left out: it is a symbolic link that leads nowhere");
    assert_null(strstr(run->err, "alias"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRATCH(help_and_version_succeed),
        WITH_SCRATCH(a_wrong_command_line_says_what_is_wrong_and_exits_with_2),
        WITH_SCRATCH(what_cannot_be_done_exits_with_3_and_still_gives_whole_json),
        WITH_SCRATCH(a_zip_is_not_taken_for_a_folder_or_a_pack),
        WITH_SCRATCH(a_folder_survives_pack_verify_and_extract),
        WITH_SCRATCH(cooked_images_list_verify_and_check_but_do_not_extract),
        WITH_MANAGER(a_saved_bank_orders_a_pack),
        WITH_MANAGER(an_ordered_manifest_brings_its_eager_files_along),
        WITH_SCRATCH(an_interrupted_pack_leaves_the_old_file_and_nothing_else),
        WITH_SCRATCH(a_terminal_gets_a_progress_bar),
        WITH_SCRATCH(json_keeps_odd_names_as_text),
        WITH_SCRATCH(a_damaged_file_is_named_and_not_extracted),
        WITH_SCRATCH(extract_never_writes_outside_its_target),
        WITH_SCRATCH(extract_takes_globs_and_replaces_files_only_with_force),
        WITH_SCRATCH(root_and_encoding_apply_to_each_command_that_opens_a_zip),
        WITH_SCRATCH(check_reports_broken_files_and_case_twins_in_folders_and_archives),
        WITH_SCRATCH(check_loads_more_files_than_it_holds_at_once),
        WITH_SCRATCH(check_reports_what_a_manifest_lacks),
        WITH_SCRATCH(the_attribute_files_of_macos_are_not_taken_for_images),
        WITH_SCRATCH(an_exclusion_that_matches_nothing_is_a_warning),
        WITH_SCRATCH(check_warns_of_what_a_mount_would_hide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
