/* The calls that a cooker makes on its job. */
#include "common/cook_job.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

#define BLOCKS_SEARCHED 8 /* the latest ones, for bytes that need no copy; so that many outputs take linear time */

static bool is_job(const rm_cook *cook)
{
    if (!cook)
        rm_fail(RM_ERR_ARGUMENT, "the cooker's job is NULL");
    return cook != NULL;
}

void rmi_extension_of(const char *name, char out[RMI_EXTENSION_SIZE])
{
    const char *dot = strrchr(name + rmi_folder_length(name), '.');
    size_t length = dot && strlen(dot + 1) < RMI_EXTENSION_SIZE ? strlen(dot + 1) : 0;
    for (size_t i = 0; i < length; i++)
        out[i] = rmi_lower(dot[1 + i]);
    out[length] = '\0';
}

rm_result rmi_cook_resolve(const char *file, const char *name, char out[RM_MAX_NAME + 1])
{
    if (!name)
        return rm_normalize_name(file, out);
    size_t dots = strspn(name, ".");
    if (dots < 1 || dots > 2 || (name[dots] != '/' && name[dots] != '\\'))
        return rm_normalize_name(name, out);
    char joined[2 * RM_MAX_NAME + 2];
    rmi_text text = rmi_text_fixed(joined, sizeof joined);
    rmi_text_printf(&text, "%.*s%s", (int)rmi_folder_length(file), file, name);
    return text.cut ? rm_fail(RM_ERR_LIMIT, "the name \"%.100s...\" is too long", name)
                    : rm_normalize_name(joined, out);
}

const char *rm_cook_name(rm_cook *cook)
{
    if (!is_job(cook))
        return NULL;
    cook->used_name = true;
    return cook->name;
}

const char *rm_cook_extension(rm_cook *cook)
{
    return is_job(cook) ? cook->extension : NULL;
}

rm_bytes rm_cook_bytes(rm_cook *cook)
{
    return is_job(cook) ? cook->bytes : (rm_bytes){0};
}

const char *rm_cook_setting(rm_cook *cook, const char *key)
{
    return is_job(cook) && key && cook->setting ? cook->setting(cook, key) : NULL;
}

bool rm_cook_trusted(rm_cook *cook)
{
    return is_job(cook) && cook->trusted;
}

rm_result rm_cook_read(rm_cook *cook, const char *name, rm_bytes *out)
{
    if (out)
        *out = (rm_bytes){0};
    if (!cook || !name || !out)
        return rm_fail(RM_ERR_ARGUMENT, "rm_cook_read needs a job, a name and a place for the bytes");
    return cook->read ? cook->read(cook, name, out) : rm_fail(RM_ERR_NOT_FOUND, "\"%s\": not found", name);
}

void *rm_cook_alloc(rm_cook *cook, size_t size)
{
    if (!is_job(cook) || !RMI_RESERVE(&cook->allocator, &cook->blocks, cook->blocks.count + 1))
        return NULL;
    void *block = rmi_alloc(&cook->allocator, size);
    if (block)
        cook->blocks.items[cook->blocks.count++] = (rm_bytes){block, size};
    return block;
}

rm_allocator rm_cook_allocator(rm_cook *cook)
{
    return is_job(cook) ? cook->allocator : (rm_allocator){0};
}

static bool lies_in_block(rm_bytes bytes, rm_bytes block)
{
    uintptr_t offset = (uintptr_t)bytes.data - (uintptr_t)block.data;
    return offset <= block.size && bytes.size <= block.size - offset;
}

/* The same bytes, in memory that lasts as long as the job. */
static const void *keep_bytes(rm_cook *cook, rm_bytes bytes)
{
    if (bytes.size == 0)
        return "";
    for (size_t i = 0; i < cook->blocks.count && i < BLOCKS_SEARCHED; i++) {
        if (lies_in_block(bytes, cook->blocks.items[cook->blocks.count - 1 - i]))
            return bytes.data;
    }
    void *copy = rm_cook_alloc(cook, bytes.size);
    return copy ? memcpy(copy, bytes.data, bytes.size) : NULL;
}

static bool keep_string(rm_cook *cook, const char *string, const char **kept)
{
    char *copy = string ? rm_cook_alloc(cook, strlen(string) + 1) : NULL;
    *kept = copy ? memcpy(copy, string, strlen(string) + 1) : NULL;
    return copy || !string;
}

static rm_result add_output(rm_cook *cook, const char *name, const char *format, rm_bytes bytes)
{
    char resolved[RM_MAX_NAME + 1];
    if (!bytes.data && bytes.size > 0)
        return rm_fail(RM_ERR_ARGUMENT, "the cooker emitted %zu bytes at NULL", bytes.size);
    if (format && (!format[0] || strlen(format) > RM_MAX_NAME))
        return rm_fail(RM_ERR_ARGUMENT, "a cooked format is NULL, or a name of 1 to %d bytes", RM_MAX_NAME);
    if (rmi_cook_resolve(cook->name, name, resolved) != RM_OK)
        return rm_last_result();
    rmi_cook_output output = {.bytes = {keep_bytes(cook, bytes), bytes.size}};
    bool added = output.bytes.data && keep_string(cook, name, &output.name) &&
                 keep_string(cook, format, &output.format) && RMI_PUSH(&cook->allocator, &cook->outputs, output);
    return added ? RM_OK : RM_ERR_NO_MEMORY;
}

rm_result rm_cook_emit(rm_cook *cook, const char *name, const char *format, rm_bytes bytes)
{
    if (!is_job(cook))
        return RM_ERR_ARGUMENT;
    rm_result result = add_output(cook, name, format, bytes);
    if (result != RM_OK)
        cook->failure = result;
    return result;
}

rm_result rmi_cook_run(rm_cook *cook, rm_cooker cooker, void *user)
{
    rmi_extension_of(cook->name, cook->extension);
    rmi_forget_error();
    rm_result result = cooker(cook, user);
    if (result == RM_OK)
        result = cook->failure;
    if (result == RM_PENDING)
        return rm_fail(RM_ERR_ARGUMENT, "a cooker can't return RM_PENDING");
    if (result != RM_OK && rm_last_result() != result)
        return rm_fail(result, "the cooker failed with %s%s%s", rm_result_name(result), *rm_last_message() ? ": " : "",
                       rm_last_message());
    return result;
}

void rmi_cook_free(rm_cook *cook)
{
    for (size_t i = 0; i < cook->blocks.count; i++)
        rmi_free(&cook->allocator, (void *)cook->blocks.items[i].data, cook->blocks.items[i].size);
    RMI_ARRAY_FREE(&cook->allocator, &cook->blocks);
    RMI_ARRAY_FREE(&cook->allocator, &cook->outputs);
}
