/* resmgr rule: shows what a rules file says of some names. */
#include "cli/cli.h"

static bool show_setting(const rm_rule_setting *setting, void *user)
{
    cli *tool = user;
    if (setting->line)
        cli_say(tool, "  %s = %s  (line %lu, [%s])", setting->key, setting->value, (unsigned long)setting->line,
                setting->section);
    else
        cli_say(tool, "  %s = %s  (the default)", setting->key, setting->value);
    rmi_json_object(&tool->json, NULL);
    rmi_json_string(&tool->json, "key", setting->key);
    rmi_json_string(&tool->json, "value", setting->value);
    rmi_json_string(&tool->json, "section", setting->section);
    rmi_json_number(&tool->json, "line", setting->line);
    rmi_json_end(&tool->json);
    return true;
}

static rm_result run(cli *tool)
{
    rm_cook_desc desc = {.rules = cli_value(tool, "rules"), .target = cli_value(tool, "target")};
    rmi_json_array(&tool->json, "files");
    const char *name;
    for (size_t i = 0; (name = cli_operand(tool, i)) != NULL; i++) {
        cli_say(tool, "%s", name);
        rmi_json_object(&tool->json, NULL);
        rmi_json_string(&tool->json, "name", name);
        rmi_json_array(&tool->json, "settings");
        if (rm_list_rule(&desc, name, NULL, show_setting, tool) != RM_OK || cli_progress(tool, 0, 0) != RM_OK)
            return rm_last_result();
        rmi_json_end(&tool->json);
        rmi_json_end(&tool->json);
    }
    rmi_json_end(&tool->json);
    return RM_OK;
}

const cli_command cli_rule = {
    .name = "rule",
    .operands = "NAME...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "Show which cooker and settings the rules give a file, and from which lines",
    .details = "NAME is the file's name inside the folder, such as ui/logo.png.",
    .options = {{"rules", 0, "FILE", "the rules", true}, {"target", 0, "NAME", "also apply this target's sections"}},
    .run = run,
};
