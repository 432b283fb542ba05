/* Rules files, with their commands, and depfiles. A refusal always names a line. */
#include "fuzz.h"

#include "pipeline/cook/command_line.h"
#include "pipeline/cook/rules.h"

#include <string.h>

static char *copy_of(const rm_allocator *allocator, const uint8_t *data, size_t size)
{
    char *text = rmi_alloc(allocator, size + 1);
    FUZZ_CHECK(text);
    memcpy(text, data, size);
    text[size] = '\0';
    return text;
}

static rm_result check_path(const char *path, void *context)
{
    (void)context;
    FUZZ_CHECK(path[0] && !strchr(path, '\n'));
    return RM_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const rm_cooker_desc cookers[] = {{"open", 1, rm_cook_image}, {"strict", 1, rm_cook_image, NULL, "a=1|2;b"}};
    static const rm_cook_desc desc = {.rules = "r", .target = "web", .cookers = cookers, .cooker_count = 2};
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    rmi_rules rules;
    rmi_rule rule;
    rm_result result = rmi_rules_parse(&rules, &allocator, &desc, copy_of(&allocator, data, size), size);
    if (result == RM_OK)
        result = rmi_rules_apply(&rules, "ui/a.png", &rule);
    FUZZ_CHECK(result == RM_OK || (result == RM_ERR_CORRUPT && strstr(rm_last_message(), "r: line ")));
    for (size_t i = 1; result == RM_OK && i < rule.count; i++)
        FUZZ_CHECK(strcmp(rule.settings[i - 1]->key, rule.settings[i]->key) < 0);
    rmi_rules_free(&rules);

    char *depfile = copy_of(&allocator, data, size);
    FUZZ_CHECK(rmi_parse_depfile(depfile, check_path, NULL) == RM_OK);
    rmi_free(&allocator, depfile, size + 1);
    return 0;
}

void fuzz_make_seeds(void)
{
    fuzz_add_seed_text("# all\n[**/*.{png,jpg}]\ncook = strict\na = 1\n[web, ios: ui/**]\ncook = open\nb =\nc = d\n");
    fuzz_add_seed_text("[**]\ncook = command\ncommand = \"./my tool\" {in} -o{out} '{depfile}'\n[x]\ncook = skip\n");
    fuzz_add_seed_text("C:\\out: a\\ b.h \\\r\n $$c.h\nb.h:\n");
}
