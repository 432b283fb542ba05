/* The hit path of names: checking, lower-casing, hashing and comparing them 16 bytes at a time. No byte beyond a
 * string's NUL is read, since the last block overlaps the one before it. */
#include "name/name.h"

#include "base/compose.h"
#include "base/hash_inline.h"
#include "base/os/inlining.h"
#include "name/block.h"
#include "name/canonical.h"

#define LONGEST_USUAL_NAME 128

static rm_id id_of_folded(const char *folded, size_t length)
{
    rm_id id = rmi_hash_bytes_inline(folded, length);
    return id ? id : 1;
}

static inline void fold(char *out, const char *chars, size_t length)
{
    if (length >= RMI_BLOCK_SIZE) {
        size_t last = length - RMI_BLOCK_SIZE;
        for (size_t i = 0; i < last; i += RMI_BLOCK_SIZE)
            rmi_block_store(out + i, rmi_block_fold(rmi_block_load(chars + i)));
        rmi_block_store(out + last, rmi_block_fold(rmi_block_load(chars + last)));
    } else if (length >= 8) {
        char halves[RMI_BLOCK_SIZE];
        rmi_block_store(halves, rmi_block_fold(rmi_block_load_short(chars, length)));
        memcpy(out, halves, 8);
        memcpy(out + length - 8, halves + 8, 8);
    } else {
        for (size_t i = 0; i < length; i++)
            out[i] = rmi_lower(chars[i]);
    }
}

static RMI_OUT_OF_LINE RMI_FLATTENED rm_id fold_and_hash(const char *chars, size_t length)
{
    char folded[RM_MAX_NAME];
    if (length > RM_MAX_NAME) /* not a name, so any id will do */
        length = RM_MAX_NAME;
    fold(folded, chars, length);
    return id_of_folded(length ? folded : "", length);
}

RMI_FLATTENED rm_id rmi_name_id(const char *canonical, size_t length)
{
    /* Most names have a medium length, for which XXH3 is a few multiplications, and are in lower case already. */
    if (length <= RMI_BLOCK_SIZE || length > LONGEST_USUAL_NAME)
        return fold_and_hash(canonical, length);
    size_t last = length - RMI_BLOCK_SIZE;
    rmi_block capitals = rmi_block_capitals(rmi_block_load(canonical + last));
    for (size_t i = 0; i < last; i += RMI_BLOCK_SIZE)
        capitals = rmi_block_or(capitals, rmi_block_capitals(rmi_block_load(canonical + i)));
    return rmi_block_any_marked(capitals) ? fold_and_hash(canonical, length) : id_of_folded(canonical, length);
}

static void compose(rmi_name *name)
{
    char buffer[RM_MAX_NAME + 1];
    if (rmi_composed(name->chars, buffer) == name->chars)
        return;
    name->length = strlen(buffer);
    name->chars = memcpy(name->storage, buffer, name->length + 1);
    name->id = rmi_name_id(name->chars, name->length);
}

static rm_result parse_any(rmi_name *name, const char *text, const char *base)
{
    rm_result result = rmi_name_canonicalize(name, text, base);
    if (result == RM_OK)
        name->id = rmi_name_id(name->chars, name->length);
    return result;
}

/* Checks the first and last bytes, which the blocks do not judge. It may refuse a canonical name, such as
 * ".hidden" or "a (1)", which then only takes the slow path. */
static bool has_regular_ends(const char *text, size_t length)
{
    char last = text[length - 1];
    return text[0] != '/' && text[0] != '.' && text[1] != ':' && last != '/' && last != ')';
}

/* Also tells whether such a name is ASCII. */
static bool is_surely_canonical(const char *text, size_t length, bool *is_ascii)
{
    if (length == 0 || length > RM_MAX_NAME || !has_regular_ends(text, length))
        return false;

    /* Each block is also loaded shifted by one byte, to see pairs. That reads the NUL at most. */
    size_t last = length > RMI_BLOCK_SIZE ? length - RMI_BLOCK_SIZE : 0;
    rmi_block chars = last ? rmi_block_load(text + last) : rmi_block_load_short(text, length);
    rmi_block next = last ? rmi_block_load(text + last + 1) : rmi_block_load_short(text + 1, length);
    rmi_block irregular = rmi_block_irregular(chars, next);
    for (size_t i = 0; i < last; i += RMI_BLOCK_SIZE) {
        rmi_block block = rmi_block_load(text + i);
        irregular = rmi_block_or(irregular, rmi_block_irregular(block, rmi_block_load(text + i + 1)));
        chars = rmi_block_or(chars, block);
    }
    *is_ascii = rmi_block_is_ascii(chars);
    return !rmi_block_any_marked(irregular);
}

/* *is_ascii is set only on the fast path. */
static inline rm_result parse_as_spelt(rmi_name *name, const char *text, bool *is_ascii)
{
    size_t length = text ? strlen(text) : 0;
    if (!is_surely_canonical(text, length, is_ascii))
        return parse_any(name, text, NULL);
    name->chars = text;
    name->length = length;
    name->urls = NULL;
    name->urls_length = 0;
    name->id = rmi_name_id(text, length);
    return RM_OK;
}

rm_result rmi_name_parse(rmi_name *name, const char *text)
{
    bool is_ascii = false;
    rm_result result = parse_as_spelt(name, text, &is_ascii);
    if (result == RM_OK && !is_ascii)
        compose(name);
    return result;
}

rm_result rmi_name_parse_as_spelt(rmi_name *name, const char *text)
{
    bool is_ascii;
    return parse_as_spelt(name, text, &is_ascii);
}

rm_result rmi_name_parse_relative(rmi_name *name, const char *text, const char *base)
{
    /* Only a name that starts with a dot, or has a default, can be relative. */
    if (text && text[0] != '.' && !strchr(text, '('))
        return rmi_name_parse(name, text);
    rm_result result = parse_any(name, text, base);
    if (result == RM_OK)
        compose(name);
    return result;
}

static inline bool blocks_equal(rmi_block a, rmi_block b)
{
    return rmi_block_equal(rmi_block_fold(a), rmi_block_fold(b));
}

bool rmi_names_equal(const char *a, const char *b, size_t length)
{
    if (length < RMI_BLOCK_SIZE)
        return length == 0 || blocks_equal(rmi_block_load_short(a, length), rmi_block_load_short(b, length));
    size_t last = length - RMI_BLOCK_SIZE;
    for (size_t i = 0; i < last; i += RMI_BLOCK_SIZE) {
        if (!blocks_equal(rmi_block_load(a + i), rmi_block_load(b + i)))
            return false;
    }
    return blocks_equal(rmi_block_load(a + last), rmi_block_load(b + last));
}

rm_id rm_hash_name(const char *name)
{
    rmi_name parsed;
    return rmi_name_parse_as_spelt(&parsed, name) == RM_OK ? parsed.id : 0;
}

rm_result rm_normalize_name(const char *name, char out[RM_MAX_NAME + 1])
{
    if (!out)
        return rm_fail(RM_ERR_ARGUMENT, "rm_normalize_name needs a buffer to write to");
    rmi_name parsed;
    parsed.chars = name;
    parsed.length = name ? strlen(name) : 0;
    bool is_ascii;
    rm_result result =
        is_surely_canonical(name, parsed.length, &is_ascii) ? RM_OK : rmi_name_canonicalize(&parsed, name, NULL);
    if (result == RM_OK && out != parsed.chars) /* out may be the name itself */
        memmove(out, parsed.chars, parsed.length + 1);
    return result;
}
