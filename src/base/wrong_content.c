/* Recognises Git LFS pointers and HTML pages by their first bytes. */
#include "base/wrong_content.h"

#include "base/text.h"

#include <string.h>

static void skip(rm_bytes *rest, size_t count)
{
    *rest = (rm_bytes){(const char *)rest->data + count, rest->size - count};
}

/* Steps over `text` if that comes next, in any letter case. */
static bool skip_text(rm_bytes *rest, const char *text)
{
    size_t length = strlen(text);
    if (rest->size < length || rmi_compare_folded_n(rest->data, text, length) != 0)
        return false;
    skip(rest, length);
    return true;
}

static bool skip_one_of(rm_bytes *rest, const char *set)
{
    if (rest->size == 0 || !memchr(set, *(const char *)rest->data, strlen(set)))
        return false;
    skip(rest, 1);
    return true;
}

static void skip_space(rm_bytes *rest)
{
    while (skip_one_of(rest, " \t\r\n")) {
    }
}

static bool skip_section(rm_bytes *rest, const char *opening, const char *closing)
{
    if (!skip_text(rest, opening))
        return false;
    while (rest->size > 0 && !skip_text(rest, closing))
        skip(rest, 1);
    return true;
}

bool rmi_is_lfs_pointer(rm_bytes head)
{
    return skip_text(&head, "version https://git-lfs.");
}

/* Only a doctype or an <html> counts: a game's own XML may well start with <body>, <script> or <font>. */
static bool is_html(rm_bytes rest)
{
    if (rest.size > RMI_WRONG_CONTENT_HEAD)
        rest.size = RMI_WRONG_CONTENT_HEAD;
    skip_text(&rest, "\xEF\xBB\xBF");
    do
        skip_space(&rest);
    while (skip_section(&rest, "<!--", "-->") || skip_section(&rest, "<?xml", "?>"));
    if (skip_text(&rest, "<!doctype"))
        skip_space(&rest);
    else if (!skip_text(&rest, "<"))
        return false;
    return skip_text(&rest, "html") && skip_one_of(&rest, " \t\r\n>");
}

const char *rmi_wrong_content(const char *name, rm_bytes head)
{
    if (rmi_is_lfs_pointer(head))
        return "a Git LFS pointer, not the file itself; run git lfs pull";
    bool named_html = rmi_ends_with(name, ".html") || rmi_ends_with(name, ".htm") || rmi_ends_with(name, ".xhtml");
    if (!named_html && is_html(head))
        return "an HTML page, not the file itself; a server may have sent it instead, so download the file again";
    return NULL;
}

rm_result rmi_blame_content(rm_result failure, const char *name, rm_bytes head)
{
    const char *what = rmi_wrong_content(name, head);
    if (!what)
        return failure;
    return *rm_last_message() ? rm_fail(failure, "it is %s (%s)", what, rm_last_message())
                              : rm_fail(failure, "it is %s", what);
}
