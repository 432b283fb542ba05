/* Reading and writing lines of fields. */
#include "common/lines.h"

#include <string.h>

static int hex_value(char c)
{
    c = rmi_lower(c);
    if (c >= '0' && c <= '9')
        return c - '0';
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static bool unescape(char *field)
{
    char *out = field;
    for (const char *in = field; *in; in++) {
        if (*in != '%') {
            *out++ = *in;
            continue;
        }
        int high = hex_value(in[1]);
        int low = high < 0 ? -1 : hex_value(in[2]);
        if (low < 0 || high + low == 0)
            return false;
        *out++ = (char)(high * 16 + low);
        in += 2;
    }
    *out = '\0';
    return true;
}

size_t rmi_lines_take(rmi_lines *lines, char **fields, size_t capacity)
{
    lines->number++;
    char *line = lines->next;
    char *stop = line + strcspn(line, "\n");
    if (line == lines->end || (*stop == '\0' && stop != lines->end))
        return 0;
    lines->next = stop == lines->end ? stop : stop + 1;
    if (stop > line && stop[-1] == '\r')
        stop--;
    *stop = '\0';

    size_t count = 0;
    while (line && count < capacity) {
        char *tab = strchr(line, '\t');
        if (tab)
            *tab++ = '\0';
        if (!unescape(line))
            return 0;
        fields[count++] = line;
        line = tab;
    }
    return count;
}

rm_result rmi_lines_begin_up_to(rmi_lines *lines, char *text, size_t size, const char *magic, unsigned newest)
{
    *lines = (rmi_lines){.next = text, .end = text + size};
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0)
        lines->next += 3;
    size_t length = strlen(magic);
    if (strncmp(lines->next, magic, length) != 0)
        return rm_fail(RM_ERR_NOT_FOUND, "it does not start with \"%s\"", magic);

    char *first;
    uint64_t version;
    if (!rmi_lines_take(lines, &first, 1) || first[length] != ' ' || !rmi_field_number(first + length + 1, &version) ||
        version == 0)
        return rm_fail(RM_ERR_CORRUPT, "its first line gives no version");
    if (version > newest)
        return rm_fail(RM_ERR_UNSUPPORTED, "it is %s version %llu, and this library reads version %u; update the game",
                       magic, (unsigned long long)version, newest);
    lines->version = (unsigned)version;
    return RM_OK;
}

rm_result rmi_lines_begin(rmi_lines *lines, char *text, size_t size, const char *magic)
{
    return rmi_lines_begin_up_to(lines, text, size, magic, 1);
}

void rmi_lines_put(rmi_text *text, const char *field)
{
    rmi_text_append(text, "\t", 1);
    for (; *field; field++) {
        unsigned char c = (unsigned char)*field;
        if (c < 0x20 || c == 0x7F || c == '%')
            rmi_text_printf(text, "%%%02X", c);
        else
            rmi_text_append(text, field, 1);
    }
}

bool rmi_field_number(const char *field, uint64_t *number)
{
    *number = 0;
    do {
        uint64_t digit = (uint64_t)(*field - '0');
        if (digit > 9 || *number > ((uint64_t)INT64_MAX - digit) / 10)
            return false;
        *number = *number * 10 + digit;
    } while (*++field);
    return true;
}

size_t rmi_hex_length(const char *text)
{
    return strspn(text, "0123456789abcdef");
}

bool rmi_field_sha256(char *field)
{
    for (char *c = field; *c; c++)
        *c = rmi_lower(*c);
    return rmi_hex_length(field) == 64 && field[64] == '\0';
}

bool rmi_field_name(const char *field)
{
    char canonical[RM_MAX_NAME + 1];
    return rm_normalize_name(field, canonical) == RM_OK && strcmp(field, canonical) == 0;
}

uint64_t rmi_hex_prefix(const char *hex)
{
    uint64_t number = 0;
    for (size_t i = 0; i < 16; i++)
        number = number << 4 | (uint64_t)hex_value(hex[i]);
    return number;
}
