/* Matching globs. It never backtracks: after each token, it keeps the set of all prefixes of the name that match. */
#include "base/glob_match.h"

#include "base/text.h"

#include <string.h>

typedef struct matcher {
    const char *name;
    size_t length;
    size_t first;                  /* the shortest prefix that matches; more than `length` if none does */
    bool reached[RM_MAX_NAME + 1]; /* from first to length */
} matcher;

static bool is_wildcard(char c)
{
    return c == '*' || c == '?';
}

static void match_literal(matcher *match, char literal)
{
    for (size_t i = match->length; i > match->first; i--)
        match->reached[i] = match->reached[i - 1] && rmi_lower(match->name[i - 1]) == literal;
    match->first++;
}

static void match_one_character(matcher *match)
{
    size_t end = match->length; /* of the character that byte i is in */
    match->reached[end] = false;
    for (size_t i = match->length; i-- > match->first;) {
        if (match->reached[i] && match->name[i] != '/')
            match->reached[end] = true;
        match->reached[i] = false;
        if ((match->name[i] & 0xC0) != 0x80)
            end = i;
    }
}

static void match_run(matcher *match, bool crosses_folders)
{
    for (size_t i = match->first; i < match->length; i++)
        match->reached[i + 1] |= match->reached[i] && (crosses_folders || match->name[i] != '/');
}

static void match_whole_folders(matcher *match)
{
    for (size_t i = match->first; i < match->length; i++)
        match->reached[i + 1] |= match->name[i] == '/';
}

/* Applies the token at glob[at], and returns its length. */
static size_t match_token(matcher *match, const char *glob, size_t at)
{
    size_t stars = 0;
    while (glob[at + stars] == '*')
        stars++;
    if (stars >= 2 && (at == 0 || glob[at - 1] == '/') && glob[at + stars] == '/') {
        match_whole_folders(match);
        return stars + 1;
    }
    if (stars)
        match_run(match, stars >= 2);
    else if (glob[at] == '?')
        match_one_character(match);
    else
        match_literal(match, rmi_lower(glob[at]));
    return stars ? stars : 1;
}

bool rmi_glob_match(const char *glob, const char *name)
{
    /* Most names already differ from the glob before its first wildcard. */
    size_t at = 0;
    for (; glob[at] && !is_wildcard(glob[at]); at++) {
        if (rmi_lower(glob[at]) != rmi_lower(name[at]))
            return false;
    }

    matcher match;
    match.name = name + at;
    match.length = strlen(match.name);
    if (match.length > RM_MAX_NAME)
        return false;
    memset(match.reached, 0, match.length + 1);
    match.reached[0] = true;
    match.first = 0;
    while (glob[at]) {
        at += match_token(&match, glob, at);
        while (match.first <= match.length && !match.reached[match.first])
            match.first++;
        if (match.first > match.length)
            return false;
    }
    return match.reached[match.length];
}
