/* Cooking with the tool, and the cooker "command". */
#include "archives.h"
#include "tool.h"

#define PACK "pack", "in", "-o", "a.rmpak", "--rules", "tools/rules.ini"
#define MY_TOOL "tools/my tool" PROGRAM_SUFFIX

/* A copy of sample_command.c's program. With a padding of 1, it has a zero at its end, and so other contents. */
static void write_program(scratch_folder *disk, const char *name, size_t padding)
{
    size_t size;
    char *program = slurp_file(SAMPLE_COMMAND, &size);
    assert_int_equal(chmod(scratch_write(disk, name, program, size + padding), 0755), 0);
    free(program);
}

static void write_command(scratch_folder *disk, const char *command)
{
    char rules[256];
    snprintf(rules, sizeof rules, "[*]\ncook = command\ncommand = %s\n[*.inc]\ncook = skip\n", command);
    scratch_write_text(disk, "tools/rules.ini", rules);
}

static void assert_packed(scratch_folder *disk, const char *name, const char *text)
{
    char path[128];
    snprintf(path, sizeof path, "out/%s", name);
    TOOL(0, disk, "extract", "a.rmpak", "-o", "out", "--force");
    assert_file_is(disk, path, text);
}

static void a_files_name_is_one_argument_and_never_an_option(void **state)
{
    scratch_write_text(*state, "in/-n $HOME; %PATH% & 'ü' {out}.txt", "text");
    write_command(*state, "\"./my tool\" describe {in} --to={out} 'two words' 'a \"b\"' 壊 *\nout_extension = spv");
    write_program(*state, MY_TOOL, 0);
    TOOL(0, *state, PACK);
    assert_packed(*state, "-n $HOME; %PATH% & 'ü' {out}.txt", ".spv[two words][a \"b\"][壊][*]text");
}

static void a_command_runs_again_when_its_program_script_or_depfile_changes(void **state)
{
    scratch_write_text(*state, "in/a.txt", "a");
    scratch_write_text(*state, "in/b.inc", "1");
    scratch_write_text(*state, "tools/script", "old ");
    scratch_write_text(*state, "tools/log", "");
    write_command(*state, "'./my tool' join script {in} {out} {depfile} log");
    write_program(*state, MY_TOOL, 0);
    assert_contains(TOOL(0, *state, PACK, "--json")->out, "\"reused_files\": 0");
    assert_contains(TOOL(0, *state, PACK, "--json")->out, "\"reused_files\": 1");
    assert_file_is(*state, "tools/log", "runs\n");

    scratch_write_text(*state, "in/b.inc", "2");
    assert_contains(TOOL(0, *state, PACK, "--explain")->out, "b.inc\" changed");
    assert_packed(*state, "a.txt", "old a2");
    write_program(*state, MY_TOOL, 1);
    assert_contains(TOOL(0, *state, PACK, "--explain", "--json")->out, "my tool\\\" changed");
    scratch_write_text(*state, "tools/script", "new ");
    assert_contains(TOOL(0, *state, PACK, "--explain")->out, "script\" changed");
    assert_packed(*state, "a.txt", "new a2");
    assert_contains(TOOL(0, *state, PACK, "--no-cache", "--json")->out, "\"reused_files\": 0");
}

static void an_include_that_changes_while_the_command_runs_is_not_cached(void **state)
{
    scratch_write_text(*state, "in/a.txt", "a");
    scratch_write_text(*state, "tools/inc", "old");
    write_command(*state, "'./my tool' race {out} {depfile}");
    write_program(*state, MY_TOOL, 0);
    TOOL(0, *state, PACK);
    TOOL(0, *state, PACK);
    assert_packed(*state, "a.txt", "new");
}

static void a_failing_commands_output_is_shown(void **state)
{
    scratch_write_text(*state, "in/a.frag", "a");
    write_command(*state, "'./my tool' fail {in} {out}");
    assert_contains(TOOL(3, *state, PACK)->err, "my tool");
    write_program(*state, MY_TOOL, 0);
    const char *err = TOOL(3, *state, PACK)->err;
    const char *const parts[] = {"a.frag", "exit code 4", "to stdout\n", "no semicolon\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(err, parts[i]);
    write_command(*state, "'./my tool' rest {in} {out}");
    assert_contains(TOOL(3, *state, PACK)->err, "did not write {out}");
    assert_false(scratch_exists(*state, "a.rmpak"));
}

/* Windows would look in the working folder first, and add no ".exe" to a name that has a dot. */
static void a_bare_name_is_looked_for_on_the_path_and_nowhere_else(void **state)
{
    scratch_write_text(*state, "in/a.txt", "a");
    write_command(*state, "encoder-sse4.1 copy {in} {out}");
    write_program(*state, "encoder-sse4.1", 0);
    write_program(*state, "encoder-sse4.1" PROGRAM_SUFFIX, 0);
    assert_contains(TOOL(3, *state, PACK)->err, "\"encoder-sse4.1\" is not");

    write_program(*state, "bin/encoder-sse4.1" PROGRAM_SUFFIX, 0);
    char path[8192];
    snprintf(path, sizeof path, "%s%c%s", scratch_path(*state, "bin"), ON_WINDOWS ? ';' : ':', getenv("PATH"));
    assert_int_equal(setenv("PATH", path, 1), 0);
    TOOL(0, *state, PACK);
    assert_packed(*state, "a.txt", "a");
}

static void check_passes_a_pack_with_a_games_formats_and_says_so(void **state)
{
    scratch_write_text(*state, "in/wall.png", "w");
    scratch_write_text(*state, "in/level.xml", "l");
    scratch_write_text(*state, "in/dot.ppm", "P6 1 1 255\nrgb");
    write_command(*state, "'./my tool' copy {in} {out}\ncooked_format = mine\n[*.ppm]\ncook = image");
    write_program(*state, MY_TOOL, 0);
    TOOL(0, *state, PACK, "--cache", "cache");
    const tool_run *run = TOOL(0, *state, "check", "a.rmpak");
    assert_contains(run->out, "3 files, 1 loaded, 0 problems");
    assert_contains(run->err, "could not load 2 files");
}

static void a_textures_settings_are_checked_and_reach_its_cooker(void **state)
{
    scratch_write_text(*state, "in/wall.ppm", "P6 1 1 255\nrgb");
    scratch_write_text(*state, "tools/rules.ini", "[*]\ncook = texture\n[w*]\nusage = nromal\n");
    assert_contains(TOOL(3, *state, PACK)->err, "did you mean \"normal\"");
    scratch_write_text(*state, "tools/rules.ini", "[*]\ncook = texture\n[web: *]\nformat = rgba8\n");
    TOOL(0, *state, PACK);
    assert_contains(TOOL(0, *state, "check", "a.rmpak")->out, "1 loaded, 0 problems");
    static tool_run first;
    first = *TOOL(0, *state, "list", "a.rmpak");
    assert_contains(first.out, "ktx2");
    TOOL(0, *state, PACK, "--target", "web");
    assert_string_not_equal(TOOL(0, *state, "list", "a.rmpak")->out, first.out);
}

static void the_tool_says_which_rule_applies(void **state)
{
    scratch_write_text(*state, "rules.ini", "[**/*.png]\ncook = image\n[web: ui/**]\ncook = skip\n");
    assert_contains(TOOL(0, *state, "rule", "ui/a.png", "--rules", "rules.ini")->out,
                    "cook = image  (line 2, [**/*.png])");
    assert_contains(TOOL(0, *state, "rule", "ui/a.png", "--rules", "rules.ini", "--target", "web", "--json")->out,
                    "\"line\": 4");
    assert_contains(TOOL(2, *state, "pack", ".", "-o", "a.rmpak", "--target", "web")->err, "--rules");
    assert_contains(TOOL(3, *state, "pack", "none", "-o", "rules.ini", "--rules", "rules.ini")->err, "--force");
}

static void processes_share_a_cache(void **state)
{
    for (int i = 0; i < 60; i++) {
        char name[32], text[32];
        snprintf(name, sizeof name, "in/%d.ppm", i);
        snprintf(text, sizeof text, "P6 1 1 255\n%03d", i);
        scratch_write_text(*state, name, text);
    }
    static tool_run runs[3];
    const char *const outputs[] = {"0.rmpak", "1.rmpak", "2.rmpak"};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        tool_start(&runs[i], *state,
                   (const char *[]){"pack", "in", "-o", outputs[i], "--cook", "--cache", "cache", "--cache-bytes",
                                    "200000", NULL},
                   -1);
    TOOL(0, *state, "pack", "in", "-o", "clean.rmpak", "--cook");
    size_t size, clean_size;
    char *clean = slurp_file(scratch_path(*state, "clean.rmpak"), &clean_size);
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        tool_finish(&runs[i]);
        assert_int_equal(runs[i].code, 0);
        assert_string_equal(runs[i].err, "");
        char *pack = slurp_file(scratch_path(*state, outputs[i]), &size);
        assert_true(size == clean_size && memcmp(pack, clean, size) == 0);
        free(pack);
    }
    free(clean);
    assert_in_range(count_entries(scratch_path(*state, "cache")), 1, 200000 / 4096);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRATCH(a_files_name_is_one_argument_and_never_an_option),
        WITH_SCRATCH(a_command_runs_again_when_its_program_script_or_depfile_changes),
        WITH_SCRATCH(an_include_that_changes_while_the_command_runs_is_not_cached),
        WITH_SCRATCH(a_failing_commands_output_is_shown),
        WITH_SCRATCH(a_bare_name_is_looked_for_on_the_path_and_nowhere_else),
        WITH_SCRATCH(check_passes_a_pack_with_a_games_formats_and_says_so),
        WITH_SCRATCH(a_textures_settings_are_checked_and_reach_its_cooker),
        WITH_SCRATCH(the_tool_says_which_rule_applies),
        WITH_SCRATCH(processes_share_a_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
