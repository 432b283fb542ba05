/* Checks that names can be files on every system. The rules are mostly Windows's. */
#include "disk/portable.h"

#include "base/text.h"
#include "base/utf8.h"

#include <string.h>

#define LONGEST_PART 255 /* bytes on Linux; the others count characters, and so allow more */

/* ---- One name ---- */

bool rmi_has_part_of_dots(const char *name)
{
    for (const char *part = name; *part;) {
        size_t length = strcspn(part, "/\\");
        if (length > 0 && strspn(part, ". ") >= length)
            return true;
        part += length + (part[length] != '\0');
    }
    return false;
}

rm_result rmi_check_name_stays_inside(const char *name)
{
    if (strchr(name, ':') || rmi_has_part_of_dots(name))
        return rm_fail(RM_ERR_NAME, "\"%s\" has a colon, or a part of only dots and spaces, which Windows misreads",
                       name);
    return RM_OK;
}

static bool is_word(const char *chars, size_t length, const char *word)
{
    return length == strlen(word) && rmi_compare_folded_n(chars, word, length) == 0;
}

/* An extension makes no difference: "aux.png" is the device AUX. */
static bool is_device(const char *part)
{
    static const char *const devices[] = {"con", "prn", "aux", "nul", "conin$", "conout$"};
    static const char *const ports[] = {"1", "2", "3", "4",        "5",        "6",
                                        "7", "8", "9", "\xC2\xB9", "\xC2\xB2", "\xC2\xB3"};
    size_t length = strcspn(part, "./");
    while (length > 0 && part[length - 1] == ' ')
        length--;
    for (size_t i = 0; i < sizeof devices / sizeof *devices; i++)
        if (is_word(part, length, devices[i]))
            return true;
    if (!rmi_starts_with(part, "com") && !rmi_starts_with(part, "lpt"))
        return false;
    for (size_t i = 0; i < sizeof ports / sizeof *ports; i++)
        if (is_word(part + 3, length - 3, ports[i]))
            return true;
    return false;
}

/* Why a name is not portable, or NULL. */
static const char *find_fault(const char *name)
{
    if (strpbrk(name, "<>\"|?*"))
        return "Windows allows none of < > \" | ? * in a name";
    if (!rmi_is_utf8((const uint8_t *)name, strlen(name)))
        return "Windows and macOS allow no name that isn't UTF-8";
    for (const char *part = name; *part;) {
        size_t length = strcspn(part, "/");
        if (length > LONGEST_PART)
            return "Linux allows 255 bytes for the name of a file or folder";
        if (length > 0 && (part[length - 1] == '.' || part[length - 1] == ' '))
            return "Windows drops a dot or a space from the end of a name";
        if (is_device(part))
            return "Windows keeps CON, PRN, AUX, NUL, COM1 to COM9 and LPT1 to LPT9 for devices, with any extension";
        part += length + (part[length] != '\0');
    }
    return NULL;
}

rm_result rmi_check_portable_name(const char *name)
{
    if (rmi_check_name_stays_inside(name) != RM_OK)
        return RM_ERR_NAME;
    const char *fault = find_fault(name);
    return fault ? rm_fail(RM_ERR_NAME, "\"%s\" must be renamed to install on every system: %s", name, fault) : RM_OK;
}

/* ---- Several names ---- */

/* Unicode's lower case for the letters of living Latin, Greek, Cyrillic and Armenian alphabets. */
static uint32_t to_lower(uint32_t code)
{
    static const struct {
        uint16_t first, last, step; /* the capitals; with a step of 2, each is followed by its small letter */
        int16_t distance;
    } ranges[] = {{0x41, 0x5A, 1, 32},    {0xC0, 0xD6, 1, 32},    {0xD8, 0xDE, 1, 32},    {0x100, 0x12E, 2, 1},
                  {0x132, 0x136, 2, 1},   {0x139, 0x147, 2, 1},   {0x14A, 0x176, 2, 1},   {0x178, 0x178, 1, -121},
                  {0x179, 0x17D, 2, 1},   {0x1A0, 0x1A4, 2, 1},   {0x1AF, 0x1AF, 1, 1},   {0x1CD, 0x1DB, 2, 1},
                  {0x1F8, 0x21E, 2, 1},   {0x386, 0x386, 1, 38},  {0x388, 0x38A, 1, 37},  {0x38C, 0x38C, 1, 64},
                  {0x38E, 0x38F, 1, 63},  {0x391, 0x3AB, 1, 32},  {0x400, 0x40F, 1, 80},  {0x410, 0x42F, 1, 32},
                  {0x48A, 0x4BE, 2, 1},   {0x4C1, 0x4CD, 2, 1},   {0x4D0, 0x52E, 2, 1},   {0x531, 0x556, 1, 48},
                  {0x1E00, 0x1E94, 2, 1}, {0x1EA0, 0x1EFE, 2, 1}, {0xFF21, 0xFF3A, 1, 32}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges && code >= ranges[i].first; i++)
        if (code <= ranges[i].last && (code - ranges[i].first) % ranges[i].step == 0)
            return (uint32_t)((int32_t)code + ranges[i].distance);
    return code;
}

/* Takes one character from valid UTF-8. */
static uint32_t next_character(const char **text)
{
    uint32_t code = (unsigned char)*(*text)++;
    int more = code < 0x80 ? 0 : code < 0xE0 ? 1 : code < 0xF0 ? 2 : 3;
    if (more > 0)
        code &= 0x3Fu >> more;
    for (; more > 0; more--)
        code = code << 6 | ((unsigned char)*(*text)++ & 0x3F);
    return code;
}

rm_result rmi_portable_names_add(rmi_portable_names *names, const char *name)
{
    if (rmi_check_portable_name(name) != RM_OK)
        return RM_ERR_NAME;
    uint64_t key = 0;
    bool ascii = true;
    for (const char *next = name; *next;) {
        uint32_t code = next_character(&next);
        key = rmi_mix(key + to_lower(code));
        ascii = ascii && code < 0x80;
        if (ascii || (*next && *next != '/'))
            continue;
        const char *other = rmi_map_get(&names->seen, key);
        if (other && rmi_compare_folded_n(other, name, (size_t)(next - name)) != 0)
            return rm_fail(RM_ERR_NAME,
                           "\"%s\" and \"%s\" differ in letter case, which Windows and macOS ignore; rename one", other,
                           name);
        if (!other && !rmi_map_put(&names->allocator, &names->seen, key, (void *)name))
            return RM_ERR_NO_MEMORY;
    }
    return RM_OK;
}

void rmi_portable_names_free(rmi_portable_names *names)
{
    rmi_map_free(&names->allocator, &names->seen);
}
