/* Parses a rules file, and finds the rule of a file. The syntax is INI's, but inih would cut a section's name at 49
 * bytes and a line at 200 without a word, and take a command's " ;" for a comment. */
#include "pipeline/cook/rules.h"

#include "base/assert.h"
#include "base/glob_match.h"
#include "base/os/file.h"
#include "base/text.h"
#include "pipeline/cook/cookers.h"

#include <string.h>

#define BLANKS " \t\r"
#define TARGET_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-., "
#define LARGEST_FILE ((size_t)1 << 20)
#define MOST_GLOBS 256 /* that the braces of one section may stand for */

/* ---- Parsing ---- */

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

/* Replaces glob number `index`, if it has braces, with one for each choice in the first pair. */
static rm_result expand_braces(const rm_allocator *allocator, rmi_strings *globs, size_t index, bool *expanded)
{
    char *glob = globs->items[index];
    const char *open = strchr(glob, '{'), *close = open ? strpbrk(open + 1, "{}") : NULL;
    *expanded = open != NULL;
    if (!open)
        return RM_OK;
    if (!close || *close == '{')
        return rm_fail(RM_ERR_CORRUPT, "a { needs its }, and braces can't nest");
    for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1) {
        char one[RM_MAX_NAME + 1];
        (void)snprintf(one, sizeof one, "%.*s%.*s%s", (int)(open - glob), glob, (int)strcspn(choice, ",}"), choice,
                       close + 1);
        if (globs->count > MOST_GLOBS)
            return rm_fail(RM_ERR_CORRUPT, "the braces stand for more than %d globs", MOST_GLOBS);
        if (!rmi_strings_add(allocator, globs, one))
            return RM_ERR_NO_MEMORY;
    }
    rmi_free_string(allocator, glob);
    globs->items[index] = globs->items[--globs->count];
    return RM_OK;
}

static rm_result add_globs(const rm_allocator *allocator, rmi_section *section, const char *written)
{
    written += strspn(written, BLANKS);
    written += written[0] == '.' && written[1] && strchr("/\\", written[1]);
    written += strspn(written, "/\\");
    if (!*written || strlen(written) > RM_MAX_NAME)
        return rm_fail(RM_ERR_CORRUPT, "a section needs a glob of 1 to %d bytes, such as [**/*.png]", RM_MAX_NAME);
    if (!rmi_strings_add(allocator, &section->globs, written))
        return RM_ERR_NO_MEMORY;
    for (char *slash = section->globs.items[0]; (slash = strchr(slash, '\\')) != NULL;)
        *slash = '/';
    rm_result result = RM_OK;
    for (size_t i = 0; result == RM_OK && i < section->globs.count;) {
        bool expanded;
        result = expand_braces(allocator, &section->globs, i, &expanded);
        i += !expanded;
    }
    return result;
}

static bool lists_target(const char *targets, size_t length, const char *target)
{
    for (size_t at = 0, item; target && at < length; at += item + 1) {
        item = strcspn(targets + at, ", :");
        if (item > 0 && item == strlen(target) && rmi_compare_folded_n(targets + at, target, item) == 0)
            return true;
    }
    return false;
}

static rm_result parse_section(rmi_rules *rules, char *line, uint32_t number)
{
    if (line[strlen(line) - 1] != ']')
        return rm_fail(RM_ERR_CORRUPT, "a section's line must end in ]; a comment needs a line of its own");
    line[strlen(line) - 1] = '\0';
    const char *title = trim(line + 1);
    size_t targets = strspn(title, TARGET_CHARACTERS);
    bool has_targets = title[targets] == ':';
    rmi_section section = {.title = title,
                           .line = number,
                           .active = !has_targets || lists_target(title, targets, rules->desc->target),
                           .first_setting = rules->settings.count,
                           .end_setting = rules->settings.count};
    rules->names_target |= has_targets && section.active;
    if (!RMI_PUSH(&rules->allocator, &rules->sections, section))
        return RM_ERR_NO_MEMORY;
    return add_globs(&rules->allocator, &rules->sections.items[rules->sections.count - 1],
                     has_targets ? title + targets + 1 : title);
}

typedef struct key_set {
    const char *keys[RMI_MOST_KEYS];
    size_t count;
} key_set;

static rm_result parse_setting(rmi_rules *rules, char *line, uint32_t number, key_set *seen)
{
    char *equals = strchr(line, '=');
    if (!equals || equals == line)
        return rm_fail(RM_ERR_CORRUPT, "\"%.80s\" is not a [section], a key = value, or a # comment", line);
    *equals = '\0';
    char *key = trim(line);
    for (char *c = key; *c; c++)
        *c = rmi_lower(*c);
    if (rules->sections.count == 0)
        return rm_fail(RM_ERR_CORRUPT, "\"%.80s\" comes before any section; [**] is the section of all files", key);
    size_t known = 0;
    while (known < seen->count && strcmp(seen->keys[known], key) != 0)
        known++;
    if (known == RMI_MOST_KEYS)
        return rm_fail(RM_ERR_CORRUPT, "the rules have more than %d different keys", RMI_MOST_KEYS);
    seen->keys[known] = key;
    seen->count += known == seen->count;

    rmi_setting setting = {key, trim(equals + 1), number, rules->sections.count - 1};
    if (!RMI_PUSH(&rules->allocator, &rules->settings, setting))
        return RM_ERR_NO_MEMORY;
    rules->sections.items[setting.section].end_setting++;
    return RM_OK;
}

rm_result rmi_rules_parse(rmi_rules *rules, const rm_allocator *allocator, const rm_cook_desc *desc, char *text,
                          size_t size)
{
    *rules = (rmi_rules){.allocator = *allocator, .desc = desc, .text = text, .size = size};
    if (strlen(text) != size) {
        rm_fail(RM_ERR_CORRUPT, "the file has NUL bytes; if it is UTF-16, save it as UTF-8");
        return rmi_rules_fail_at(rules, 1);
    }
    key_set seen = {.count = 0};
    char *next = text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    for (uint32_t number = 1; next; number++) {
        char *line = next;
        next = strchr(line, '\n');
        if (next)
            *next++ = '\0';
        line = trim(line);
        if (!*line || *line == '#' || *line == ';')
            continue;
        if ((*line == '[' ? parse_section(rules, line, number) : parse_setting(rules, line, number, &seen)) != RM_OK)
            return rmi_rules_fail_at(rules, number);
    }
    return rmi_rules_check(rules);
}

static rm_result check_cookers(const rm_cook_desc *desc)
{
    if (desc->cooker_count > 0 && !desc->cookers)
        return rm_fail(RM_ERR_ARGUMENT, "rm_cook_desc has a cooker_count without its list");
    for (size_t i = 0; i < desc->cooker_count; i++) {
        const rm_cooker_desc *cooker = &desc->cookers[i];
        if (!cooker->name || !cooker->name[0] || !cooker->cook)
            return rm_fail(RM_ERR_ARGUMENT, "cooker %zu needs a name and a function", i);
        if (strcmp(cooker->name, "copy") == 0 || strcmp(cooker->name, "skip") == 0 ||
            rmi_find_cooker(desc, cooker->name) != cooker)
            return rm_fail(RM_ERR_ARGUMENT, "the cooker's name \"%s\" is taken", cooker->name);
    }
    return RM_OK;
}

rm_result rmi_rules_load(rmi_rules *rules, const rm_allocator *allocator, const rm_cook_desc *desc)
{
    *rules = (rmi_rules){.allocator = *allocator, .desc = desc};
    rm_result result = check_cookers(desc);
    if (result != RM_OK || !desc->rules)
        return result;
    char *text;
    size_t size;
    result = rmi_read_whole_file(allocator, desc->rules, LARGEST_FILE, &text, &size);
    return result == RM_OK ? rmi_rules_parse(rules, allocator, desc, text, size)
                           : rm_fail(result, "the rules can't be read: %s", rm_last_message());
}

void rmi_rules_free(rmi_rules *rules)
{
    for (size_t i = 0; i < rules->sections.count; i++)
        rmi_strings_free(&rules->allocator, &rules->sections.items[i].globs);
    RMI_ARRAY_FREE(&rules->allocator, &rules->sections);
    RMI_ARRAY_FREE(&rules->allocator, &rules->settings);
    rmi_free(&rules->allocator, rules->text, rules->size + 1);
    rules->text = NULL;
}

/* ---- The rule of a file ---- */

bool rmi_section_matches(const rmi_section *section, const char *name)
{
    for (size_t i = 0; section->active && i < section->globs.count; i++) {
        if (rmi_glob_match(section->globs.items[i], name))
            return true;
    }
    return false;
}

static void override(rmi_rule *rule, const rmi_setting *setting)
{
    if (strcmp(setting->key, RMI_COOK_KEY) == 0) {
        rule->cook = setting;
        return;
    }
    size_t at = 0;
    while (at < rule->count && strcmp(rule->settings[at]->key, setting->key) < 0)
        at++;
    if (at == rule->count || strcmp(rule->settings[at]->key, setting->key) != 0) {
        for (size_t i = rule->count++; i > at; i--)
            rule->settings[i] = rule->settings[i - 1];
    }
    rule->settings[at] = setting;
}

rm_result rmi_rules_apply(const rmi_rules *rules, const char *name, rmi_rule *rule)
{
    *rule = (rmi_rule){0};
    for (size_t i = 0; i < rules->sections.count; i++) {
        const rmi_section *section = &rules->sections.items[i];
        if (!rmi_section_matches(section, name))
            continue;
        for (size_t at = section->first_setting; at < section->end_setting; at++)
            override(rule, &rules->settings.items[at]);
    }
    rule->skip = rule->cook && strcmp(rule->cook->value, "skip") == 0;
    rule->cooker = rule->cook ? rmi_find_cooker(rules->desc, rule->cook->value) : NULL;
    return rmi_rule_check(rules, rule);
}

rm_result rm_list_rule(const rm_cook_desc *cook, const char *name, const rm_allocator *allocator,
                       bool (*visit)(const rm_rule_setting *setting, void *user), void *user)
{
    char canonical[RM_MAX_NAME + 1];
    if (!cook || !visit)
        return rm_fail(RM_ERR_ARGUMENT, "rm_list_rule needs a desc and a visit function");
    if (rm_normalize_name(name, canonical) != RM_OK)
        return rm_last_result();
    rm_allocator memory = rmi_allocator_or_default(allocator);
    rmi_rules rules;
    rmi_rule rule;
    rm_result result = rmi_rules_load(&rules, &memory, cook);
    if (result == RM_OK)
        result = rmi_rules_apply(&rules, canonical, &rule);
    for (size_t i = 0; result == RM_OK && i <= rule.count; i++) {
        const rmi_setting *setting = i == 0 ? rule.cook : rule.settings[i - 1];
        rm_rule_setting shown = {RMI_COOK_KEY, "copy", "", 0};
        RMI_ASSERT(!setting || rules.sections.items);
        if (setting)
            shown = (rm_rule_setting){setting->key, setting->value, rules.sections.items[setting->section].title,
                                      setting->line};
        if (!visit(&shown, user))
            break;
    }
    rmi_rules_free(&rules);
    return result;
}
