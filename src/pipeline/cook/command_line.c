/* Parses commands and depfiles. */
#include "pipeline/cook/command_line.h"

#include "base/nearest.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

#define BLANKS " \t"

static const char *const placeholders[RMI_PLACEHOLDERS] = {"{in}", "{out}", "{depfile}"};

typedef struct splitter {
    const char *next;
    const char *const *values;
    rmi_text word;
    char quote; /* the one that is open, or 0 */
    bool has_output;
} splitter;

/* Braces between quotes are often a script's own, so there only a near miss counts as a typo. */
static rm_result check_other_braces(const splitter *s)
{
    size_t length = 1 + strspn(s->next + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    char written[32];
    if (length < 3 || s->next[length] != '}' || length + 1 >= sizeof written)
        return RM_OK;
    (void)snprintf(written, sizeof written, "%.*s", (int)length + 1, s->next);
    size_t best = 0, distances[RMI_PLACEHOLDERS];
    for (size_t i = 0; i < RMI_PLACEHOLDERS; i++) {
        distances[i] = rmi_edit_distance(written, placeholders[i], RMI_MAX_EDITS);
        if (distances[i] < distances[best] || rmi_compare_folded_n(written, placeholders[i], 3) == 0)
            best = i;
    }
    if (s->quote && distances[best] > 1)
        return RM_OK;
    return rm_fail(RM_ERR_CORRUPT, "%s is not one of {in}, {out} and {depfile}; did you mean \"%s\"?", written,
                   placeholders[best]);
}

static rm_result take_character(splitter *s)
{
    for (size_t i = 0; i < RMI_PLACEHOLDERS; i++) {
        if (strncmp(s->next, placeholders[i], strlen(placeholders[i])) == 0) {
            rmi_text_append(&s->word, s->values[i], strlen(s->values[i]));
            s->next += strlen(placeholders[i]);
            s->has_output |= i == RMI_PLACEHOLDER_OUT;
            return RM_OK;
        }
    }
    char c = *s->next;
    rm_result result = c == '{' ? check_other_braces(s) : RM_OK;
    if (s->quote ? c == s->quote : c == '"' || c == '\'')
        s->quote = (char)(s->quote ? 0 : c);
    else
        rmi_text_append(&s->word, &c, 1);
    s->next++;
    return result;
}

static rm_result take_word(splitter *s, const rm_allocator *allocator, rmi_strings *words)
{
    rm_result result = RM_OK;
    s->word = rmi_text_growing(allocator);
    while (result == RM_OK && *s->next && (s->quote || !strchr(BLANKS, *s->next)))
        result = take_character(s);
    if (result == RM_OK)
        result = s->quote ? rm_fail(RM_ERR_CORRUPT, "the command's %c is never closed", s->quote)
                          : rmi_text_result(&s->word);
    if (result == RM_OK && !rmi_strings_add(allocator, words, s->word.length ? s->word.chars : ""))
        result = RM_ERR_NO_MEMORY;
    rmi_text_free(&s->word);
    return result;
}

rm_result rmi_split_command(const rm_allocator *allocator, const char *command,
                            const char *const values[RMI_PLACEHOLDERS], rmi_strings *words)
{
    splitter s = {.next = command, .values = values};
    rm_result result = RM_OK;
    while (result == RM_OK && *(s.next += strspn(s.next, BLANKS)))
        result = take_word(&s, allocator, words);
    if (result == RM_OK && !s.has_output)
        return rm_fail(RM_ERR_CORRUPT, "the command needs {out}, the file that it is to write; it runs with no shell");
    if (result == RM_OK && (!words->items[0][0] || strstr(words->items[0], values[RMI_PLACEHOLDER_IN])))
        return rm_fail(RM_ERR_CORRUPT, "the command must start with a program, which can't be {in}");
    return result;
}

/* ---- Depfiles ---- */

static size_t continuation_at(const char *text)
{
    if (text[0] != '\\')
        return 0;
    return text[1] == '\n' ? 2 : text[1] == '\r' && text[2] == '\n' ? 3 : 0;
}

/* A colon ends a target only before a blank or the line's end, since Windows paths have one too. */
static bool ends_target(const char *text)
{
    return text[0] == ':' && (strchr(" \t\r\n", text[1]) || continuation_at(text + 1));
}

rm_result rmi_parse_depfile(char *text, rm_result (*visit)(const char *path, void *context), void *context)
{
    bool after_colon = false;
    char *word = text, *out = text;
    for (const char *in = text;;) {
        char c = *in;
        size_t continuation = continuation_at(in);
        bool colon = !after_colon && ends_target(in);
        if (c && !continuation && !colon && !strchr(" \t\r\n", c)) {
            bool escaped = (c == '\\' && in[1] && strchr(" #:", in[1])) || (c == '$' && in[1] == '$');
            *out++ = in[escaped];
            in += 1 + escaped;
            continue;
        }
        in += continuation ? continuation : 1;
        *out = '\0';
        rm_result result = after_colon && out > word ? visit(word, context) : RM_OK;
        if (result != RM_OK || !c)
            return result;
        out = word;
        after_colon = colon || (after_colon && c != '\n');
    }
}
