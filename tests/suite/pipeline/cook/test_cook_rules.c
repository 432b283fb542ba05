/* Rules files, and what a cooker's job offers. */
#include "cookers.h"

#include "pipeline/cook/command_line.h"

static void later_sections_override_earlier_ones_for_their_target(void **state)
{
    project p;
    open_project(&p, *state,
                 "\xEF\xBB\xBF# all texts\r\n[**/*.{txt,md}]\r\n  Cook = splice\r\n  prefix = 1\r\n\r\n"
                 "[ui\\**]\nprefix = 2\n; not for desktops\n[android, ios: **/*.txt]\nprefix =\n"
                 "[**/*.psd]\ncook = skip\n[./raw.txt]\ncook = copy\n");
    const char *const names[] = {"a.txt", "b.MD", "ui/c.txt", "raw.txt", "other.bin", "ui/art.psd"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        put(&p, names[i], "x");
    rm_pack_progress totals = build(&p);
    assert_true(totals.files == 5 && totals.cooked_files == 3);
    assert_packed(&p, "b.MD", "1x");
    assert_packed(&p, "ui/c.txt", "2x");
    assert_packed(&p, "raw.txt", "x");
    assert_packed(&p, "other.bin", "x");
    assert_int_equal(log_capture_count(&p.f->log, RM_LOG_WARNING, ""), 0);

    p.desc.cook.target = "ios";
    build(&p);
    assert_packed(&p, "ui/c.txt", "x");
    assert_packed(&p, "b.MD", "1x");
    p.desc.cook.target = "andriod";
    set_rules(&p, "[*.psd]\ncook = skip\n");
    build(&p);
    assert_logged(&p.f->log, "andriod");
    assert_logged(&p.f->log, "no file matches [*.psd]");
}

static void a_typo_is_an_error_with_its_line_and_the_nearest_word(void **state)
{
    static const char *const cases[][3] = {
        {"[**]\ncook = imgae", "line 2", "\"image\"?"},
        {"[**]\ncook = splcie", "line 2", "\"splice\"?"},
        {"[**]\ncook = zzzzzzzz", "line 2", "skip"},
        {"[**]\n\ncok = image", "line 3", "\"cook\"?"},
        {"[a]\ncook = splice\n[none]\ncoook = image", "line 4", "\"cook\"?"},
        {"[none]\ncook = strict\nprefxi = small", "line 3", "\"prefix\"?"},
        {"[none]\ncook = strict\nprefix = smal", "line 3", "\"small\"?"},
        {"[none]\nprefix = lagre", "line 2", "\"large\"?"},
        {"[none]\ncook = splice\n[**]\ncook = strict\n[a]\nprefix = any", "line 6", "small, large"},
        {"[none]\ncook = splice\n[**]\ncook = strict\n[a]\nfromat = f", "line 6", "\"format\"?"},
        {"[**]\ncook = splice\nprefxi = 1", "line 3", "\"prefix\"?"},
        {"[**]\ncook = command", "line 2", "command ="},
        {"[none]\ncook = command\ncommand = cp {input} {out}", "line 3", "\"{in}\"?"},
        {"[none]\ncook = command\ncommand = cp {in} {uot}", "line 3", "\"{out}\"?"},
        {"[none]\ncook = command\ncommand = cat {in}", "line 3", "{out}"},
        {"[none]\ncook = command\ncommand = {in} {out}", "line 3", "program"},
        {"[none]\ncook = command\ncommand = cp '{in} {out}", "line 3", "never closed"},
        {"cook = image", "line 1", "section"},
        {"[**\ncook = image", "line 1", "]"},
        {"[*.{png]", "line 1", "}"},
        {"[**]\ncook image", "line 2", "key = value"},
    };
    project p;
    open_project(&p, *state, "");
    put(&p, "a", "x");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set_rules(&p, cases[i][0]);
        assert_build_fails(&p, RM_ERR_CORRUPT, cases[i][1], cases[i][2]);
        assert_contains(rm_last_message(), "rules.ini");
    }
    p.cookers[0].name = "skip";
    assert_build_fails(&p, RM_ERR_ARGUMENT, "skip", "taken");
}

static void long_sections_and_lines_are_not_cut(void **state)
{
    char folder[100] = "", value[600] = "", text[1024];
    memset(folder, 'f', sizeof folder - 10);
    memset(value, 'v', sizeof value - 2);
    snprintf(text, sizeof text, "[%s/a]\ncook = splice\nprefix = %s ; #\n", folder, value);
    project p;
    open_project(&p, *state, text);
    put(&p, strcat(folder, "/a"), "");
    build(&p);
    snprintf(text, sizeof text, "%s ; #", value);
    assert_packed(&p, folder, text);
}

static bool add_setting(const rm_rule_setting *setting, void *text)
{
    sprintf((char *)text + strlen(text), "%s=%s@%u[%s] ", setting->key, setting->value, (unsigned)setting->line,
            setting->section);
    return true;
}

static void a_rule_lists_only_the_settings_that_its_cooker_gets(void **state)
{
    project p;
    open_project(&p, *state, "[*.png]\ncook = strict\nprefix = small\n[ui*]\ncook = image\n[big*]\nprefix = large\n");
    char text[256] = "";
    const char *const names[] = {"big.png", "ui.png", "other"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_ok(rm_list_rule(&p.desc.cook, names[i], NULL, add_setting, text));
    assert_string_equal(text, "cook=strict@2[*.png] prefix=large@7[big*] cook=image@5[ui*] cook=copy@0[] ");
}

static void a_cooker_reads_other_files_but_no_private_ones(void **state)
{
    project p;
    open_project(&p, *state, "[**/*.txt]\ncook = splice\n[**/*.inc]\ncook = skip\n");
    put(&p, "deep/a.txt", "<./near.inc> <../top.inc> <top.inc> <gone> @");
    put(&p, "deep/near.inc", "near");
    put(&p, "top.inc", "top");
    put(&p, ".env", "secret");
    assert_int_equal(build(&p).files, 1);
    assert_packed(&p, "deep/a.txt", "near top top ? deep/a.txt");
    put(&p, "deep/a.txt", "<../.env>");
    assert_build_fails(&p, RM_ERR_NAME, "deep/a.txt", "--dot-files");
    put(&p, "deep/a.txt", "<../../rules.ini>");
    assert_build_fails(&p, RM_ERR_NAME, "deep/a.txt", "rules.ini");
}

static void several_outputs_take_their_sources_place(void **state)
{
    project p;
    open_project(&p, *state, "[**/*.list]\ncook = split\n");
    put(&p, "deep/a.list", "./one=1;far/two=2;");
    put(&p, "nothing.list", "emits nothing");
    build(&p);
    assert_holds(p.f, scratch_path(p.f->folder, "out.rmpak"), "deep/one:store far/two:store nothing.list:store");
    assert_packed(&p, "far/two", "2");
    put(&p, "Far/Two", "a source");
    assert_build_fails(&p, RM_ERR_AMBIGUOUS, "deep/a.list", "Far/Two");
    put(&p, "deep/a.list", "../../out=1;"); /* the cooker ignores the failure */
    assert_build_fails(&p, RM_ERR_NAME, "deep/a.list", "out");
}

static rm_result emit_trust(rm_cook *cook, void *user)
{
    (void)user;
    return rm_cook_emit(cook, NULL, NULL, (rm_bytes){rm_cook_trusted(cook) ? "y" : "n", 1});
}

static void the_default_cooker_gets_what_no_rule_chooses_for(void **state)
{
    project p;
    open_project(&p, *state, "[a]\ncook = copy\n");
    put(&p, "a", "a");
    put(&p, "b", "b");
    p.desc.cooker = emit_trust;
    p.desc.trusted = true;
    build(&p);
    assert_int_equal(build(&p).reused_files, 1); /* with no version, its results can't be cached */
    assert_packed(&p, "a", "a");
    assert_packed(&p, "b", "y");
}

static rm_result add_path(const char *path, void *text)
{
    sprintf((char *)text + strlen(text), "%s|", path);
    return RM_OK;
}

static void a_depfile_is_read_as_compilers_write_it(void **state)
{
    (void)state;
    char depfile[] = "C:\\out\\a.spv b: a\\ b.h \\\r\n  C:\\inc\\c.h\t$$d\\#.h\n\nphony.h:\nx: last", found[256] = "";
    assert_ok(rmi_parse_depfile(depfile, add_path, found));
    assert_string_equal(found, "a b.h|C:\\inc\\c.h|$d#.h|last|");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(later_sections_override_earlier_ones_for_their_target),
        WITH_MANAGER(a_typo_is_an_error_with_its_line_and_the_nearest_word),
        WITH_MANAGER(long_sections_and_lines_are_not_cut),
        WITH_MANAGER(a_rule_lists_only_the_settings_that_its_cooker_gets),
        WITH_MANAGER(a_cooker_reads_other_files_but_no_private_ones),
        WITH_MANAGER(several_outputs_take_their_sources_place),
        WITH_MANAGER(the_default_cooker_gets_what_no_rule_chooses_for),
        WITH_MANAGER(a_depfile_is_read_as_compilers_write_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
