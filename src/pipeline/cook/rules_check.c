/* Checks the cookers, keys and values in a rules file against what the cookers declare, and suggests corrections. */
#include "pipeline/cook/rules.h"

#include "base/nearest.h"
#include "base/text.h"
#include "pipeline/cook/command.h"
#include "pipeline/cook/command_line.h"
#include "pipeline/cook/cookers.h"

#include <stdio.h>
#include <string.h>

#define WORD_SIZE 64
#define MOST_EDITS 3

rm_result rmi_rules_fail_at(const rmi_rules *rules, uint32_t line)
{
    if (rm_last_result() == RM_ERR_NO_MEMORY)
        return RM_ERR_NO_MEMORY;
    return rm_fail(RM_ERR_CORRUPT, "%s: line %lu: %s", rules->desc->rules, (unsigned long)line, rm_last_message());
}

/* ---- Choosing among words ---- */

/* Set written, and zero the rest. */
typedef struct setting_choices {
    const char *written;
    bool found;
    char nearest[WORD_SIZE], all[512];
    size_t distance;
} setting_choices;

static void offer_choice(setting_choices *c, const char *chars, size_t length)
{
    char word[WORD_SIZE];
    (void)snprintf(word, sizeof word, "%.*s", (int)length, chars);
    c->found |= strlen(c->written) == length && strncmp(c->written, chars, length) == 0;
    size_t distance = rmi_edit_distance(c->written, word, MOST_EDITS), used = strlen(c->all);
    if (distance <= MOST_EDITS && 2 * distance <= length && (!c->nearest[0] || distance < c->distance)) {
        memcpy(c->nearest, word, sizeof word);
        c->distance = distance;
    }
    (void)snprintf(c->all + used, sizeof c->all - used, "%s%s", used ? ", " : "", word);
}

static rm_result refuse_setting(const rmi_rules *rules, const rmi_setting *setting, const setting_choices *c,
                                const char *what, const char *of)
{
    if (c->nearest[0])
        rm_fail(RM_ERR_CORRUPT, "\"%.80s\" is not a %s%s; did you mean \"%s\"?", c->written, what, of, c->nearest);
    else
        rm_fail(RM_ERR_CORRUPT, "\"%.80s\" is not a %s%s; the choices are %s", c->written, what, of, c->all);
    return rmi_rules_fail_at(rules, setting->line);
}

/* Offers a cooker's keys. Where one is keys->written, it offers that key's values too, unless it takes any. */
static void offer_declared(const rm_cooker_desc *cooker, setting_choices *keys, setting_choices *values)
{
    const char *list = cooker->settings, *item;
    for (size_t length; list && rmi_next_item(&list, ";", &item, &length);) {
        const char *end = item + length, *value = memchr(item, '=', length);
        size_t key_length = value ? (size_t)(value - item) : length;
        offer_choice(keys, item, key_length);
        if (strlen(keys->written) != key_length || strncmp(keys->written, item, key_length) != 0)
            continue;
        values->found |= !value;
        while (value && ++value < end) {
            offer_choice(values, value, strcspn(value, "|;"));
            value += strcspn(value, "|;");
        }
    }
}

/* ---- Settings ---- */

static rm_result check_command(const rmi_rules *rules, const rmi_setting *setting)
{
    static const char *const values[RMI_PLACEHOLDERS] = {"{in}", "{out}", "{depfile}"};
    rmi_strings words = {0};
    rm_result result = rmi_split_command(&rules->allocator, setting->value, values, &words);
    rmi_strings_free(&rules->allocator, &words);
    return result == RM_OK ? RM_OK : rmi_rules_fail_at(rules, setting->line);
}

/* Checks a setting against one cooker or, for NULL, against all that declare theirs. */
static rm_result check_setting(const rmi_rules *rules, const rm_cooker_desc *cooker, const rmi_setting *setting)
{
    setting_choices keys = {.written = setting->key}, values = {.written = setting->value};
    offer_choice(&keys, RMI_COOK_KEY, strlen(RMI_COOK_KEY));
    const rm_cooker_desc *each;
    for (size_t i = 0; (each = rmi_cooker_at(rules->desc, i)) != NULL; i++) {
        if (!cooker || each == cooker)
            offer_declared(each, &keys, &values);
    }
    if (!keys.found)
        return refuse_setting(rules, setting, &keys, cooker ? "key of the cooker " : "key of any cooker",
                              cooker ? cooker->name : "");
    if (!values.found && setting->value[0])
        return refuse_setting(rules, setting, &values, "value of ", setting->key);
    bool is_command = cooker && cooker->cook == rmi_cook_command && strcmp(setting->key, "command") == 0;
    return is_command && setting->value[0] ? check_command(rules, setting) : RM_OK;
}

static bool declares(const rm_cooker_desc *cooker, const char *key)
{
    setting_choices keys = {.written = key}, values = {.written = ""};
    offer_declared(cooker, &keys, &values);
    return keys.found;
}

static bool any_declares(const rmi_rules *rules, const char *key)
{
    const rm_cooker_desc *each;
    for (size_t i = 0; (each = rmi_cooker_at(rules->desc, i)) != NULL; i++) {
        if (declares(each, key))
            return true;
    }
    return false;
}

/* ---- The whole file ---- */

static rm_result check_cooker(rmi_rules *rules, const rmi_setting *setting)
{
    setting_choices names = {.written = setting->value};
    const rm_cooker_desc *cooker;
    for (size_t i = 0; (cooker = rmi_cooker_at(rules->desc, i)) != NULL; i++)
        offer_choice(&names, cooker->name, strlen(cooker->name));
    offer_choice(&names, "copy", strlen("copy"));
    offer_choice(&names, "skip", strlen("skip"));
    cooker = rmi_find_cooker(rules->desc, setting->value);
    rules->has_host_cooker |= cooker && !rmi_is_library_cooker(cooker);
    rules->has_open_cooker |= cooker && !cooker->settings;
    return names.found ? RM_OK : refuse_setting(rules, setting, &names, "cooker", "");
}

static rm_result check_section(const rmi_rules *rules, const rmi_section *section)
{
    const rmi_setting *settings = rules->settings.items;
    const rm_cooker_desc *cooker = NULL;
    bool chooses = false;
    for (size_t i = section->first_setting; i < section->end_setting; i++) {
        if (strcmp(settings[i].key, RMI_COOK_KEY) == 0) {
            cooker = rmi_find_cooker(rules->desc, settings[i].value);
            chooses = true;
        }
    }
    /* Where a cooker may take any key, only a misspelt "cook" is sure to be wrong. */
    bool any_key = cooker ? !cooker->settings : !chooses && rules->has_open_cooker;
    rm_result result = RM_OK;
    for (size_t i = section->first_setting; result == RM_OK && i < section->end_setting; i++) {
        size_t distance = rmi_edit_distance(settings[i].key, RMI_COOK_KEY, 2);
        bool meant_cook = !chooses && distance <= 2 && rmi_starts_with(settings[i].key, "c") &&
                          (distance == 1 || rmi_find_cooker(rules->desc, settings[i].value));
        if (distance > 0 && (!any_key || meant_cook))
            result = check_setting(rules, cooker, &settings[i]);
    }
    return result;
}

rm_result rmi_rules_check(rmi_rules *rules)
{
    rm_result result = RM_OK;
    for (size_t i = 0; result == RM_OK && i < rules->settings.count; i++) {
        if (strcmp(rules->settings.items[i].key, RMI_COOK_KEY) == 0)
            result = check_cooker(rules, &rules->settings.items[i]);
    }
    for (size_t i = 0; result == RM_OK && i < rules->sections.count; i++)
        result = check_section(rules, &rules->sections.items[i]);
    return result;
}

/* ---- One file's rule ---- */

rm_result rmi_rule_check(const rmi_rules *rules, rmi_rule *rule)
{
    const rm_cooker_desc *cooker = rule->cooker;
    size_t kept = 0;
    bool has_command = false;
    for (size_t i = 0; cooker && i < rule->count; i++) {
        const rmi_setting *setting = rule->settings[i];
        bool takes = !cooker->settings || declares(cooker, setting->key);
        bool for_another = !takes && (setting->section < rule->cook->section || any_declares(rules, setting->key));
        if (for_another || !setting->value[0])
            continue;
        if (cooker->settings && check_setting(rules, cooker, setting) != RM_OK)
            return rm_last_result();
        has_command |= strcmp(setting->key, "command") == 0;
        rule->settings[kept++] = setting;
    }
    rule->count = kept;
    if (!cooker || cooker->cook != rmi_cook_command || has_command)
        return RM_OK;
    rm_fail(RM_ERR_CORRUPT, "cook = command needs a line such as \"command = glslc {in} -o {out}\"");
    return rmi_rules_fail_at(rules, rule->cook->line);
}
