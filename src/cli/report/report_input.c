/* Checking the JSON that goes into a report, so that a wrong file is refused by the tool and not by the browser. */
#include "cli/report/report.h"

#include <string.h>

#define DEEPEST 16
#define KNOWN_VERSION 1

typedef struct scanner {
    const char *next, *end;
    char closers[DEEPEST];
    size_t depth;
    bool marked; /* the key that names the format was found */
    cli_report_kind kind;
    bool known_version;
} scanner;

static bool at_one_of(const scanner *s, const char *set)
{
    return s->next < s->end && *s->next && strchr(set, *s->next);
}

static bool take_one_of(scanner *s, const char *set)
{
    bool found = at_one_of(s, set);
    s->next += found;
    return found;
}

static bool take_some_of(scanner *s, const char *set)
{
    const char *start = s->next;
    while (take_one_of(s, set))
        continue;
    return s->next > start;
}

static bool take_word(scanner *s, const char *word)
{
    size_t length = strlen(word);
    bool found = (size_t)(s->end - s->next) >= length && memcmp(s->next, word, length) == 0;
    s->next += found ? length : 0;
    return found;
}

static void skip_space(scanner *s)
{
    take_some_of(s, " \t\r\n");
}

static bool take_mark(scanner *s, char mark)
{
    skip_space(s);
    bool found = s->next < s->end && *s->next == mark;
    s->next += found;
    return found;
}

static bool take_escape(scanner *s)
{
    if (!take_one_of(s, "u"))
        return take_one_of(s, "\"\\/bfnrt");
    for (int i = 0; i < 4; i++) {
        if (!take_one_of(s, "0123456789abcdefABCDEF"))
            return false;
    }
    return true;
}

/* After its opening quote. */
static bool take_string(scanner *s)
{
    while (s->next < s->end && (unsigned char)*s->next >= ' ') {
        char c = *s->next++;
        if (c == '"')
            return true;
        if (c == '\\' && !take_escape(s))
            return false;
    }
    return false;
}

static bool take_number(scanner *s)
{
    const char *digits = "0123456789";
    take_one_of(s, "-");
    if (!take_one_of(s, "0") && !take_some_of(s, digits))
        return false;
    if (take_one_of(s, ".") && !take_some_of(s, digits))
        return false;
    if (!take_one_of(s, "eE"))
        return true;
    take_one_of(s, "+-");
    return take_some_of(s, digits);
}

static bool take_key(scanner *s)
{
    if (!take_mark(s, '"'))
        return false;
    /* A trace has its mark one level down, in the place that its format leaves for such things. */
    bool marks = take_word(s, s->depth == 1 ? "resmgr_snapshot\"" : "resmgr_trace\"");
    if ((!marks && !take_string(s)) || !take_mark(s, ':'))
        return false;
    if (marks && s->depth <= 2) {
        skip_space(s);
        scanner version = *s;
        s->marked = true;
        s->kind = s->depth == 1 ? CLI_SNAPSHOT : CLI_TRACE;
        s->known_version = take_number(&version) && version.next == s->next + 1 && *s->next == '0' + KNOWN_VERSION;
    }
    return true;
}

static bool take_scalar(scanner *s)
{
    if (take_mark(s, '"'))
        return take_string(s);
    return take_word(s, "true") || take_word(s, "false") || take_word(s, "null") || take_number(s);
}

/* Each round takes one item, or opens a container and goes on with its first. */
static bool take_document(scanner *s)
{
    for (;;) {
        if (s->depth && s->closers[s->depth - 1] == '}' && !take_key(s))
            return false;
        int closer = take_mark(s, '{') ? '}' : take_mark(s, '[') ? ']' : 0;
        if (closer && !take_mark(s, (char)closer)) {
            if (s->depth == DEEPEST)
                return false;
            s->closers[s->depth++] = (char)closer;
            continue;
        }
        if (!closer && !take_scalar(s))
            return false;
        while (s->depth && take_mark(s, s->closers[s->depth - 1]))
            s->depth--;
        skip_space(s);
        if (!s->depth)
            return s->next == s->end;
        if (!take_mark(s, ','))
            return false;
    }
}

static rm_result fail_at(const scanner *s, const char *text)
{
    if (s->next == s->end)
        return rm_fail(RM_ERR_CORRUPT, "it is %s; save it again", s->end == text ? "empty" : "cut short");
    size_t line = 1;
    for (const char *c = text; c < s->next; c++)
        line += *c == '\n';
    return rm_fail(RM_ERR_CORRUPT, "line %zu is not the JSON of a snapshot or a trace", line);
}

rm_result cli_identify_input(const char *text, size_t size, cli_report_kind *kind)
{
    scanner s = {text, text + size};
    if (take_word(&s, "\xFF\xFE") || take_word(&s, "\xFE\xFF"))
        return rm_fail(RM_ERR_UNSUPPORTED, "it has been turned into UTF-16; save it as UTF-8");
    if (!take_document(&s))
        return fail_at(&s, text);
    if (!s.marked)
        return rm_fail(RM_ERR_UNSUPPORTED, "it is JSON, but not from rm_snapshot_save or rm_trace_save");
    if (!s.known_version)
        return rm_fail(RM_ERR_UNSUPPORTED, "its format is not version %d; use a newer resmgr", KNOWN_VERSION);
    *kind = s.kind;
    return RM_OK;
}
