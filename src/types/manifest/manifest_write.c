/* Writes the pieces of a manifest, escaped so that any text reads back unchanged. */
#include "types/manifest/manifest.h"

#include "base/utf8.h"

#include <string.h>

/* The length in bytes of the UTF-8 character at c, or 0 if an attribute can't hold it. */
static size_t character_length(const char *c, const char *end)
{
    if ((unsigned char)*c < ' ' || strncmp(c, "\xEF\xBF\xBE", 3) == 0 || strncmp(c, "\xEF\xBF\xBF", 3) == 0)
        return 0;
    return rmi_utf8_length((const uint8_t *)c, (size_t)(end - c));
}

rm_result rmi_manifest_write_attribute(rmi_text *text, const char *name, const char *value)
{
    rmi_text_printf(text, " %s=\"", name);
    for (const char *c = value, *end = value + strlen(value); c < end;) {
        size_t length = character_length(c, end);
        if (length == 0)
            return rm_fail(RM_ERR_NAME, "XML can't hold the %s \"%s\", which is not UTF-8 or has a control character",
                           name, value);
        const char *entity = *c == '&' ? "amp" : *c == '<' ? "lt" : *c == '>' ? "gt" : *c == '"' ? "quot" : NULL;
        if (entity)
            rmi_text_printf(text, "&%s;", entity);
        else
            rmi_text_append(text, c, length);
        c += length;
    }
    rmi_text_append(text, "\"", 1);
    return RM_OK;
}

rm_result rmi_manifest_write_start(rmi_text *text, const rm_metadata *metadata)
{
    rm_metadata m = rmi_metadata_or_default(metadata);
    rmi_text_printf(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Resource");
    if (rmi_manifest_write_attribute(text, "author", m.author) ||
        rmi_manifest_write_attribute(text, "category", m.category) ||
        rmi_manifest_write_attribute(text, "name", m.name) ||
        rmi_manifest_write_attribute(text, "version", m.version) || rmi_manifest_write_attribute(text, "type", m.type))
        return RM_ERR_NAME;
    rmi_text_printf(text, " format-version=\"%d\">\n", RMI_MANIFEST_FORMAT);
    return RM_OK;
}
