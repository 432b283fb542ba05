/* Names, params and globs. An input is a text and, after a NUL, a second one to set it against. */
#include "fuzz.h"

#include "base/nearest.h"
#include "name/canonical.h"
#include "name/glob.h"

#include <stdlib.h>
#include <string.h>

/* A canonical name is its own canonical form, and stays below the root. */
static void check_settled(const rmi_name *name)
{
    rmi_name again;
    FUZZ_CHECK(rmi_name_canonicalize(&again, name->chars, NULL) == RM_OK);
    FUZZ_CHECK(strcmp(again.chars, name->chars) == 0 && !again.urls);
    FUZZ_CHECK(name->length == strlen(name->chars) && name->id == rm_hash_name(name->chars));
    FUZZ_CHECK(name->chars[0] != '/' && strncmp(name->chars, "../", 3) != 0 && !strstr(name->chars, "/../"));
    rmi_virtual_name pieces;
    if (rmi_name_split_virtual(name->chars, &pieces))
        FUZZ_CHECK(pieces.name_length > 0 && (!pieces.fallback || pieces.fallback_length > 0));
}

static void check_name(const char *text, const char *other)
{
    rmi_name fast, general;
    rm_result result = rmi_name_parse(&fast, text);
    FUZZ_CHECK(result == rmi_name_canonicalize(&general, text, NULL));
    if (result != RM_OK)
        return;
    FUZZ_CHECK(strcmp(fast.chars, general.chars) == 0 && fast.urls == general.urls);
    check_settled(&fast);
    if (rmi_name_parse_relative(&general, other, fast.chars) == RM_OK)
        check_settled(&general);
}

static void check_params(const char *params)
{
    char first[RM_MAX_NAME + 1], second[RM_MAX_NAME + 1];
    rmi_text text = rmi_text_fixed(first, sizeof first);
    if (rmi_params_canonical(params, &text) != RM_OK)
        return;
    text = rmi_text_fixed(second, sizeof second);
    FUZZ_CHECK(rmi_params_canonical(first, &text) == RM_OK && strcmp(first, second) == 0);
}

static void check_glob(const char *text, const char *name)
{
    char glob[RM_MAX_NAME + 1];
    if (rmi_glob_normalize(text, glob) != RM_OK)
        return;
    if (rmi_glob_match(glob, name))
        FUZZ_CHECK(rmi_compare_folded_n(glob, name, rmi_glob_prefix_length(glob)) == 0);
    FUZZ_CHECK(strchr(glob, '?') || rmi_glob_match(glob, glob));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *nul = memchr(data, 0, size);
    char *text = strndup((const char *)data, size);
    char *other = nul ? strndup((const char *)nul + 1, size - (size_t)(nul + 1 - data)) : strdup("./a");
    FUZZ_CHECK(text && other);
    check_name(text, other);
    check_params(text);
    check_glob(text, other);
    FUZZ_CHECK(rmi_edit_distance(text, other, 3) == rmi_edit_distance(other, text, 3));
    free(text);
    free(other);
    return 0;
}

void fuzz_make_seeds(void)
{
    static const char relative[] = "models/ship/hull.obj\0virtual/w(../a.png)";
    static const char globbed[] = "images/**/s?ow*.png\0images/a/snowball.png";
    fuzz_add_seed(relative, sizeof relative - 1);
    fuzz_add_seed(globbed, sizeof globbed - 1);
    fuzz_add_seed_text("/Images\\a//./b/../Logo (1).png");
    fuzz_add_seed_text("local/virtual/a(virtual/b(std/c.png(https://host/c;http://host/d)))");
    fuzz_add_seed_text("b = 2;a;;rm.flip=1");
}
