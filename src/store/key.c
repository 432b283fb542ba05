/* Turning a request into a key, and back. */
#include "store/key.h"

#include "base/hash.h"

#include <string.h>

static rm_result append_field(rmi_text *variant, const char *what, const char *value, size_t limit, bool to_lower)
{
    size_t length = value ? strlen(value) : 0;
    if (length > limit)
        return rm_fail(RM_ERR_LIMIT, "the %s \"%.40s...\" is longer than %zu bytes", what, value, limit);
    char *start = variant->chars + variant->length;
    rmi_text_append(variant, value ? value : "", length + 1);
    for (size_t i = 0; to_lower && i < length; i++)
        start[i] = rmi_lower(start[i]);
    return RM_OK;
}

static rm_result parse_variant(rmi_key *key, const rm_request *request)
{
    char buffer[RMI_MAX_VARIANT + 1];
    rmi_text variant = rmi_text_fixed(buffer, sizeof buffer);
    rm_result result = rmi_params_canonical(request->params, &variant);
    rmi_text_append(&variant, "", 1);
    if (result == RM_OK)
        result = append_field(&variant, "mimetype", request->mimetype, RMI_MAX_LABEL, true);
    if (result == RM_OK)
        result = append_field(&variant, "subsystem", request->subsystem, RMI_MAX_LABEL, true);
    if (result == RM_OK)
        result = append_field(&variant, "part", request->part, RM_MAX_NAME, false);

    const size_t four_empty_fields = 4;
    if (result == RM_OK && variant.length > four_empty_fields) {
        memcpy(key->variant, buffer, variant.length);
        key->variant_length = variant.length;
        key->hash ^= rmi_hash_bytes(buffer, variant.length);
    }
    return result;
}

rm_result rmi_key_parse(rmi_key *key, const rm_request *request, const char *base)
{
    rm_result result =
        base ? rmi_name_parse_relative(&key->name, request->name, base) : rmi_name_parse(&key->name, request->name);
    if (result != RM_OK)
        return result;
    key->type = request->type;
    key->hash = key->name.id;
    key->variant_length = 0;
    bool has_variant = request->params || request->mimetype || request->subsystem || request->part;
    return has_variant ? parse_variant(key, request) : RM_OK;
}

void rmi_key_nameless(rmi_key *key, rm_type type)
{
    key->type = type;
    key->hash = key->name.id = 0;
    key->variant_length = key->name.length = 0;
    key->name.chars = "";
    key->name.urls = NULL;
}

bool rmi_key_store(const rm_allocator *allocator, const rmi_key *key, rmi_stored_key *stored)
{
    size_t size = key->name.length + 1 + key->variant_length;
    char *chars = stored->inside.chars;
    if (size <= sizeof stored->inside.chars) {
        stored->inside.name_length = (uint8_t)key->name.length;
        stored->inside.variant_length = (uint8_t)key->variant_length;
    } else {
        chars = rmi_alloc(allocator, size);
        if (!chars)
            return false;
        stored->outside.mark = RMI_KEY_OUTSIDE;
        stored->outside.name_length = (uint16_t)key->name.length;
        stored->outside.variant_length = (uint16_t)key->variant_length;
        stored->outside.chars = chars;
    }
    memcpy(chars, key->name.chars, key->name.length);
    chars[key->name.length] = '\0';
    memcpy(chars + key->name.length + 1, key->variant, key->variant_length);
    return true;
}

void rmi_stored_key_free(const rm_allocator *allocator, const rmi_stored_key *stored)
{
    if (stored->outside.mark == RMI_KEY_OUTSIDE)
        rmi_free(allocator, stored->outside.chars,
                 (size_t)stored->outside.name_length + 1 + stored->outside.variant_length);
}

bool rmi_name_copy_urls(const rm_allocator *allocator, const rmi_name *name, char **urls)
{
    *urls = name->urls ? rmi_alloc_zeroed(allocator, 1, name->urls_length + 1) : NULL;
    if (*urls)
        memcpy(*urls, name->urls, name->urls_length);
    return *urls || !name->urls;
}

void rmi_variant_split(const char *variant, size_t length, rm_request *request)
{
    if (!length) {
        request->params = request->mimetype = request->subsystem = request->part = NULL;
        return;
    }
    const char **fields[] = {&request->params, &request->mimetype, &request->subsystem, &request->part};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        *fields[i] = *variant ? variant : NULL;
        variant += strlen(variant) + 1;
    }
}
