/* Sets Expat up: its memory and its encodings. */
#include "types/xml/xml_expat.h"

#include "base/os/thread.h"
#include "base/text.h"
#include "base/utf8.h"
#include "types/text/encoding.h"

#include <string.h>

#define DECLARATION_BYTES 256

/* Expat's memory functions take no user pointer. */
static RMI_THREAD_LOCAL rmi_expat *current;

static void *resize(void *memory, size_t size)
{
    void *resized = rmi_library_resize((void *)current->allocator, memory, size);
    current->out_of_memory |= !resized;
    return resized;
}

static void *take(size_t size)
{
    return resize(NULL, size);
}

static void give_back(void *memory)
{
    rmi_library_free((void *)current->allocator, memory);
}

static int XMLCALL describe_encoding(void *user, const XML_Char *name, XML_Encoding *encoding)
{
    (void)user;
    if (rmi_compare_folded(name, "windows-1252") != 0)
        return XML_STATUS_ERROR;
    for (int byte = 0; byte < 256; byte++)
        encoding->map[byte] = (int)rmi_from_windows_1252((uint8_t)byte);
    return XML_STATUS_OK;
}

/* The encoding that the declaration of an 8-bit file names, in lower case and without punctuation, or "". */
static void read_declared(rm_bytes bytes, char out[DECLARATION_BYTES])
{
    char head[DECLARATION_BYTES] = {0};
    memcpy(head, bytes.data, bytes.size < sizeof head ? bytes.size : sizeof head - 1);
    head[strcspn(head, ">")] = '\0';
    const char *c = strncmp(head, "<?xml", 5) == 0 ? strstr(head, "encoding") : NULL;
    c = c ? strpbrk(c, "\"'") : NULL;
    size_t length = 0;
    while (c && *++c && *c != '"' && *c != '\'')
        if (*c != '-' && *c != '_')
            out[length++] = rmi_lower(*c);
    out[length] = '\0';
}

/* An editor that saves in another encoding leaves the declaration as it was, so the bytes are believed first. NULL
 * leaves the choice to Expat. */
static const char *choose_encoding(rm_bytes bytes)
{
    static const struct {
        const char *declared, *meant;
    } spellings[] = {{"utf8", "UTF-8"},
                     {"utf16", "UTF-8"}, /* over 8-bit text, as .NET's StringWriter leaves it */
                     {"ascii", "UTF-8"},
                     {"usascii", "UTF-8"},
                     {"iso88591", "windows-1252"}, /* as browsers do: nobody means its control characters */
                     {"latin1", "windows-1252"},
                     {"cp1252", "windows-1252"},
                     {"windows1252", "windows-1252"}};
    const unsigned char *b = bytes.data;
    if (bytes.size < 3)
        return NULL;
    if (b[0] == 0xEF && b[1] == 0xBB && b[2] == 0xBF)
        return "UTF-8";
    if ((b[0] == 0xFF && b[1] == 0xFE) || b[1] == 0)
        return "UTF-16LE";
    if ((b[0] == 0xFE && b[1] == 0xFF) || b[0] == 0)
        return "UTF-16BE";
    char declared[DECLARATION_BYTES];
    read_declared(bytes, declared);
    if (!*declared)
        return rmi_is_utf8(b, bytes.size) ? "UTF-8" : "windows-1252";
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (strcmp(declared, spellings[i].declared) == 0)
            return spellings[i].meant;
    return NULL;
}

rm_result rmi_expat_open(rmi_expat *expat, const rm_allocator *allocator, rm_bytes bytes)
{
    static const XML_Memory_Handling_Suite memory = {take, resize, give_back};
    *expat = (rmi_expat){.allocator = allocator};
    current = expat;
    expat->parser = XML_ParserCreate_MM(choose_encoding(bytes), &memory, NULL);
    if (!expat->parser) {
        current = NULL;
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for an XML parser");
    }
    XML_SetUnknownEncodingHandler(expat->parser, describe_encoding, NULL);
    return RM_OK;
}

void rmi_expat_close(rmi_expat *expat)
{
    XML_ParserFree(expat->parser);
    current = NULL;
}
