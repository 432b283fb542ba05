/* Tells manifests from a game's other XML. */
#include "types/manifest/manifest.h"

#include <string.h>

/* Other programs' XML has roots called <resource> too. Such a root has attributes or content, but none that a
 * manifest would have. */
static bool is_foreign(const rm_xml *root)
{
    static const char *const attributes[] = {"name", "author", "category", "format-version"};
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++)
        if (rm_xml_get(root, attributes[i], NULL))
            return false;
    return (root->first_child || root->attribute_count > 0 || *root->text) && !rm_xml_child(root, "Files") &&
           !rm_xml_child(root, "Moviepack");
}

bool rmi_is_manifest(const rm_xml *root)
{
    return rmi_compare_folded(root->name, "Resource") == 0 && !is_foreign(root);
}

/* NULs are skipped, so that UTF-16 matches too. The end tag counts, in case the start tag has the typo. */
bool rmi_resembles_manifest(rm_bytes bytes)
{
    static const char tag[] = "<resource";
    const char *chars = bytes.data;
    size_t matched = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        if (chars[i] == '\0' || (matched == 1 && chars[i] == '/'))
            continue;
        if (tag[matched] == '\0' && strchr(" \t\r\n/>", chars[i]))
            return true;
        matched = rmi_lower(chars[i]) == tag[matched] ? matched + 1 : chars[i] == tag[0];
    }
    return tag[matched] == '\0';
}
