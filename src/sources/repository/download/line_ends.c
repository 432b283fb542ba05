/* Counting a download's line ends. */
#include "sources/repository/download/line_ends.h"

#define CURE "; upload the site in binary mode, or keep Git from converting it with \"* -text\" in .gitattributes"

void rmi_line_ends_count(rmi_line_ends *ends, const void *data, size_t size)
{
    const char *chars = data;
    for (size_t i = 0; i < size && !ends->binary; i++) {
        if (chars[i] == '\0')
            *ends = (rmi_line_ends){.binary = true};
        else if (chars[i] == '\n' && ends->after_cr)
            ends->crlf++;
        else if (chars[i] == '\n')
            ends->lf++;
        ends->after_cr = chars[i] == '\r';
    }
}

const char *rmi_line_ends_hint(const rmi_line_ends *ends, uint64_t size, uint64_t published_size)
{
    if (ends->crlf > 0 && size == published_size + ends->crlf)
        return "; it seems that its line ends were changed from LF to CRLF on the site" CURE;
    if (ends->lf > 0 && size + ends->lf == published_size)
        return "; it seems that its line ends were changed from CRLF to LF on the site" CURE;
    return "";
}
