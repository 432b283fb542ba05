/* Runs a cooker on bytes in memory, with no pack, rules or other files. */
#ifndef TESTS_SUPPORT_COOK_ONCE_H
#define TESTS_SUPPORT_COOK_ONCE_H

#include "common/cook_job.h"

#include <stdio.h>
#include <string.h>

typedef struct cook_options {
    const rm_allocator *allocator; /* NULL: the C library's */
    bool trusted;
    const char *const *settings; /* a key, its value, and so on until NULL */
    void *user;
} cook_options;

/* The first output. data is NULL if there is none; otherwise the caller frees it, through the allocator. */
typedef struct cooked_file {
    char format[32];
    void *data;
    size_t size;
} cooked_file;

static inline const char *listed_setting(rm_cook *cook, const char *key)
{
    const char *const *each = ((const cook_options *)cook->context)->settings;
    while (each && *each && strcmp(*each, key) != 0)
        each += 2;
    return each && *each ? each[1] : NULL;
}

static inline rm_result cook_once(rm_cooker cooker, const char *name, rm_bytes file, cook_options options,
                                  cooked_file *out)
{
    rm_cook cook = {.allocator = rmi_allocator_or_default(options.allocator),
                    .name = name,
                    .bytes = file,
                    .trusted = options.trusted,
                    .setting = listed_setting,
                    .context = &options};
    *out = (cooked_file){.size = 0};
    rm_result result = rmi_cook_run(&cook, cooker, options.user);
    if (result == RM_OK && cook.outputs.count > 0) {
        const rmi_cook_output *first = &cook.outputs.items[0];
        (void)snprintf(out->format, sizeof out->format, "%s", first->format ? first->format : "");
        out->size = first->bytes.size;
        out->data = rmi_alloc(&cook.allocator, out->size);
        if (out->data)
            memcpy(out->data, first->bytes.data, out->size);
        else
            result = RM_ERR_NO_MEMORY;
    }
    rmi_cook_free(&cook);
    return result;
}

#endif
