/* A rules file: which cooker gets which files, and with what settings. docs/cooking.md describes it. */
#ifndef RMI_PIPELINE_RULES_H
#define RMI_PIPELINE_RULES_H

#include "base/array.h"

#include <resmgr/cook.h>

#define RMI_COOK_KEY "cook"
#define RMI_MOST_KEYS 64 /* different ones, in one file of rules */

typedef struct rmi_setting {
    const char *key, *value; /* an empty value unsets the key */
    uint32_t line;
    size_t section; /* its index */
} rmi_setting;

typedef struct rmi_section {
    const char *title; /* what stands between the brackets */
    uint32_t line;
    bool active;       /* it has no target, or the one being built */
    rmi_strings globs; /* one for each choice between braces */
    size_t first_setting, end_setting;
} rmi_section;

typedef struct rmi_rules {
    rm_allocator allocator;
    const rm_cook_desc *desc; /* borrowed */
    char *text;               /* the strings point into it */
    size_t size;
    RMI_ARRAY(rmi_section) sections;
    RMI_ARRAY(rmi_setting) settings;
    bool names_target;    /* a section has desc->target */
    bool has_host_cooker; /* a section names one */
    bool has_open_cooker; /* a section names one that does not declare its settings */
} rmi_rules;

/* What the rules say of one file. It points into them. */
typedef struct rmi_rule {
    const rmi_setting *cook;      /* NULL if no section chooses a cooker */
    const rm_cooker_desc *cooker; /* NULL for "copy" and "skip" */
    bool skip;
    const rmi_setting *settings[RMI_MOST_KEYS]; /* those that the cooker gets, sorted by key */
    size_t count;
} rmi_rule;

/* ---- rules.c ---- */

/* Reads desc->rules; if that is NULL, there are no sections. Free the rules even if this fails. */
rm_result rmi_rules_load(rmi_rules *rules, const rm_allocator *allocator, const rm_cook_desc *desc);
/* The same for a text of size bytes and a NUL, which it takes over. */
rm_result rmi_rules_parse(rmi_rules *rules, const rm_allocator *allocator, const rm_cook_desc *desc, char *text,
                          size_t size);
void rmi_rules_free(rmi_rules *rules);
bool rmi_section_matches(const rmi_section *section, const char *name);
/* Fails if the settings that come together for this file don't suit its cooker. */
rm_result rmi_rules_apply(const rmi_rules *rules, const char *name, rmi_rule *rule);

/* ---- rules_check.c: typos. Each failure is RM_ERR_CORRUPT, with the line and the nearest right word ---- */

/* Puts the file and a line in front of the last message. */
rm_result rmi_rules_fail_at(const rmi_rules *rules, uint32_t line);
/* Checks all that can be checked without a file, and sets the two has_ fields. */
rm_result rmi_rules_check(rmi_rules *rules);
/* Checks a rule's settings, and drops those that an earlier section meant for another cooker. */
rm_result rmi_rule_check(const rmi_rules *rules, rmi_rule *rule);

#endif
