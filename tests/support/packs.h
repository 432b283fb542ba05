/* What the tests of writing and of reading packs share. */
#ifndef PACKS_H
#define PACKS_H

#include "archives.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* "name:codec" for each entry, in the order stored. */
typedef struct summary {
    char text[1024];
} summary;

static inline bool add_to_summary(const rm_archive_entry *entry, void *user)
{
    summary *s = user;
    size_t length = strlen(s->text);
    snprintf(s->text + length, sizeof s->text - length, "%s%s:%s", length ? " " : "", entry->name,
             entry->result == RM_OK ? entry->codec : entry->message);
    return true;
}

static inline void assert_holds(fixture *f, const char *path, const char *expected)
{
    summary s = {""};
    assert_ok(rm_verify_archive(f->rm, path, add_to_summary, &s));
    assert_string_equal(s.text, expected);
}

static inline const char *write_pack(fixture *f, rm_pack_desc desc, rm_pack_progress *totals)
{
    const char *path = scratch_path(f->folder, "out.rmpak");
    assert_ok(rm_pack_build(path, &desc, totals));
    return path;
}

/* Files that end in ".up" become upper case, in the format "upper". */
static inline rm_result cook_upper(rm_cook *cook, void *user)
{
    (void)user;
    if (strcmp(rm_cook_extension(cook), "bad") == 0)
        return rm_fail(RM_ERR_CORRUPT, "it is burnt");
    if (strcmp(rm_cook_extension(cook), "up") != 0)
        return RM_OK;
    rm_bytes file = rm_cook_bytes(cook);
    char *data = rm_cook_alloc(cook, file.size);
    if (!data)
        return RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < file.size; i++)
        data[i] = (char)(((const char *)file.data)[i] & ~0x20);
    return rm_cook_emit(cook, NULL, "upper", (rm_bytes){data, file.size});
}

#endif
