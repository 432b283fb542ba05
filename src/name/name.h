/* The canonical form of resource names and params, and their ids. */
#ifndef RMI_NAME_NAME_H
#define RMI_NAME_NAME_H

#include "base/text.h"

/* A parsed name, which lives on the stack. It points into itself or into the string that was parsed, so do not
 * copy it. */
typedef struct rmi_name {
    /* Canonical, composed (see base/compose.h), in the letter case given, NUL-terminated. A virtual's default,
     * canonical too, is part of it, as in "virtual/wall(std/wall.png)"; URLs, a default's too, are not. */
    const char *chars;
    size_t length;
    rm_id id;         /* of chars in lower case; never 0 */
    const char *urls; /* "https://a;https://b", inside the string that was parsed and not NUL-terminated; or NULL */
    size_t urls_length;
    char storage[RM_MAX_NAME + 1];
} rmi_name;

/* On the hit path: a name that is canonical already is checked and hashed in place. Fails with RM_ERR_ARGUMENT for
 * NULL, RM_ERR_NAME or RM_ERR_LIMIT. */
rm_result rmi_name_parse(rmi_name *name, const char *text);
/* The same without composing, so that the id is that of rm_hash_name. Programs and their saved files keep those ids,
 * so this is for the names that are looked up by id: interned ones, and those of banks and groups. */
rm_result rmi_name_parse_as_spelt(rmi_name *name, const char *text);
/* Like rmi_name_parse, but a text that starts with ./ or ../ (or .\ or ..\) is relative to the folder of the canonical
 * name `base`, and so is such a default of a virtual. */
rm_result rmi_name_parse_relative(rmi_name *name, const char *text, const char *base);
/* On the hit path: the id of a name that is canonical already. For any other text the result is meaningless. */
rm_id rmi_name_id(const char *canonical, size_t length);
/* On the hit path: whether two canonical names of the same length are equal, ignoring ASCII letter case. */
bool rmi_names_equal(const char *a, const char *b, size_t length);

/* The pieces of a canonical virtual name. Neither is NUL-terminated. */
typedef struct rmi_virtual_name {
    const char *name; /* without "virtual/" or "local/virtual/" */
    size_t name_length;
    const char *fallback; /* the default; NULL if it has none */
    size_t fallback_length;
} rmi_virtual_name;

/* False if the name is not a virtual one. */
bool rmi_name_split_virtual(const char *canonical, rmi_virtual_name *out);

/* Appends the canonical form of params: "a=1;b=2", sorted by key, with no empty items and no blanks around keys and
 * values. "key" equals "key=". NULL is empty. A key given twice with different values, or a value with no key, is
 * RM_ERR_ARGUMENT, and more than RM_MAX_NAME bytes RM_ERR_LIMIT. Allocates nothing of its own. */
rm_result rmi_params_canonical(const char *params, rmi_text *out);

#endif
