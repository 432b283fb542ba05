/* Explaining a miss: a similar name, an extra top folder, or what a source has to say.
 *
 * A typo leaves either the start or the end of a name intact, and an extra top folder leaves the end. So the name that
 * was meant lies close by in one of two sorted lists, and only those neighbours are compared. */
#include "vfs/hints.h"

#include "base/compose.h"
#include "base/nearest.h"
#include "base/os/file.h"
#include "vfs/spellings.h"

#include <string.h>

#define MOST_NAMES ((size_t)1 << 17) /* of a larger mount, only these are ever suggested */
#define NEIGHBOURS ((size_t)32)      /* on each side, in each list */
#define NAMES_LISTED_PER_HINT 16     /* on average: the larger a mount, the more hints share one listing */
#define QUICK_NAMES 256              /* in each of a quick hint's two passes, over all mounts */

typedef struct hint_search {
    const char *name;
    rmi_nearest nearest;
    rmi_mount *mount;           /* the one being searched */
    size_t names_left;          /* of a quick pass */
    const rmi_mount *top_mount; /* has the name under an extra folder; NULL if none does */
    char top[RM_MAX_NAME + 1];  /* that folder, with its slash */
} hint_search;

/* If the candidate is the missing name with folders in front, remembers the shortest such prefix. */
static void consider_top_folder(hint_search *s, const char *candidate)
{
    const rmi_mount *mount = s->mount;
    if (!rmi_starts_with(s->name, mount->at))
        return;
    const char *wanted = s->name + mount->at_length, *inner = candidate + mount->at_length;
    if (strlen(inner) <= strlen(wanted) || !rmi_ends_with(inner, wanted) || rmi_is_os_metadata_file(inner))
        return;
    size_t length = strlen(inner) - strlen(wanted);
    if (inner[length - 1] != '/' || (s->top_mount && length >= strlen(s->top)))
        return;
    s->top_mount = mount;
    memcpy(s->top, inner, length);
    s->top[length] = '\0';
}

static void consider_hint(hint_search *s, const char *candidate)
{
    rmi_nearest_offer(&s->nearest, candidate);
    consider_top_folder(s, candidate);
}

/* ---- The quick search ---- */

static bool consider_listed(const char *name, uint64_t size, void *context)
{
    (void)size;
    hint_search *s = context;
    char buffer[RM_MAX_NAME + 1];
    consider_hint(s, rmi_composed(name, buffer));
    if (s->names_left > 0)
        s->names_left--;
    return s->names_left > 0;
}

static bool consider_sibling(const char *child, const rm_file_info *info, void *context)
{
    const hint_search *s = context;
    char buffer[RM_MAX_NAME + 1];
    rmi_text name = rmi_text_fixed(buffer, sizeof buffer);
    rmi_text_append(&name, s->name, rmi_folder_length(s->name));
    rmi_text_append(&name, child, strlen(child));
    return name.cut || info->is_folder || consider_listed(buffer, 0, context);
}

/* Only sources that can list one folder are asked, since the others would go through all of their names. */
static void search_own_folder(hint_search *s, const rmi_stack *stack)
{
    char folder[RM_MAX_NAME + 1] = "", buffer[RM_MAX_NAME + 1];
    memcpy(folder, s->name, rmi_folder_length(s->name));
    s->names_left = QUICK_NAMES;
    for (size_t i = 0; i < stack->mounts.count && s->names_left > 0; i++) {
        s->mount = stack->mounts.items[i];
        const rm_source_desc *source = &s->mount->source;
        const char *inner = rmi_mount_inner_name(s->mount, folder, buffer);
        if (inner && source->list_folder && !source->fallback)
            (void)source->list_folder(inner, consider_sibling, s, source->user);
    }
}

static void search_first_names(hint_search *s, const rmi_stack *stack)
{
    s->names_left = QUICK_NAMES;
    for (size_t i = 0; i < stack->mounts.count && s->names_left > 0; i++) {
        s->mount = stack->mounts.items[i];
        if (!s->mount->source.fallback)
            (void)rmi_mount_list(s->mount, "", false, consider_listed, s);
    }
}

/* ---- The thorough search ---- */

typedef struct hint_gathering {
    const rm_allocator *allocator;
    rmi_hint_names names;
} hint_gathering;

static int compare_backward(const char *a, const char *b)
{
    size_t a_left = strlen(a);
    size_t b_left = strlen(b);
    while (a_left > 0 && b_left > 0) {
        int difference = (unsigned char)rmi_lower(a[--a_left]) - (unsigned char)rmi_lower(b[--b_left]);
        if (difference != 0)
            return difference;
    }
    return (a_left > 0) - (b_left > 0);
}

static bool gather_hint(const char *name, uint64_t size, void *context)
{
    hint_gathering *into = context;
    return rmi_names_add(into->allocator, &into->names.by_start, name, size, 0) &&
           into->names.by_start.list.count < MOST_NAMES;
}

static bool sort_both_ways(const rm_allocator *allocator, rmi_hint_names *names)
{
    size_t count = names->by_start.list.count;
    if (!RMI_RESERVE(allocator, &names->by_end.list, count))
        return false;
    for (size_t i = 0; i < count; i++)
        names->by_end.list.items[i] = names->by_start.list.items[i];
    names->by_end.list.count = count;
    return rmi_names_sort(allocator, &names->by_start, rmi_compare_folded) &&
           rmi_names_sort(allocator, &names->by_end, compare_backward);
}

static void list_again(rmi_mount *mount)
{
    hint_gathering gathered = {.allocator = mount->allocator};
    /* A listing that fails half way still gives hints. */
    (void)rmi_mount_list(mount, "", false, gather_hint, &gathered);
    if (sort_both_ways(mount->allocator, &gathered.names)) {
        rmi_lock(&mount->lock);
        rmi_hint_names old = mount->hints;
        mount->hints = gathered.names;
        gathered.names = old;
        rmi_unlock(&mount->lock);
    }
    rmi_names_free(mount->allocator, &gathered.names.by_start);
    rmi_names_free(mount->allocator, &gathered.names.by_end);
}

/* Counts a use of the lists, and returns whether there have been enough to pay for a new listing. */
static bool count_use(rmi_mount *mount)
{
    rmi_lock(&mount->lock);
    rmi_hint_names *names = &mount->hints;
    names->uses++;
    bool due = names->by_start.list.count <= 2 * NEIGHBOURS + names->uses * NAMES_LISTED_PER_HINT;
    if (due)
        names->uses = 0;
    rmi_unlock(&mount->lock);
    return due;
}

static void consider_neighbours(hint_search *s, const rmi_names *names, rmi_names_order *order, const char *name)
{
    size_t place = rmi_names_search(names, name, order);
    size_t end = (place > NEIGHBOURS ? place : NEIGHBOURS) + NEIGHBOURS;
    if (end > names->list.count)
        end = names->list.count;
    for (size_t i = end > 2 * NEIGHBOURS ? end - 2 * NEIGHBOURS : 0; i < end; i++)
        consider_hint(s, names->list.items[i].name);
}

static void search_thoroughly(hint_search *s, rmi_mount *mount)
{
    /* A fallback's files are elsewhere, and listing them may mean asking a server. */
    if (mount->source.fallback)
        return;
    if (count_use(mount))
        list_again(mount);
    s->mount = mount;
    rmi_lock(&mount->lock);
    const rmi_hint_names *names = &mount->hints;
    consider_neighbours(s, &names->by_start, rmi_compare_folded, s->name);
    if (names->by_end.list.count > 2 * NEIGHBOURS) {
        consider_neighbours(s, &names->by_end, compare_backward, s->name);
        if (mount->at_length > 0 && rmi_starts_with(s->name, mount->at))
            consider_neighbours(s, &names->by_end, compare_backward, s->name + mount->at_length - 1);
    }
    rmi_unlock(&mount->lock);
}

/* ---- The words ---- */

/* The lists may be a little old, so a name is looked up before it is suggested. */
static bool exists(const rmi_stack *stack, const char *name)
{
    for (size_t i = 0; i < stack->mounts.count; i++) {
        rm_file_info info;
        if (rmi_find_in_mount(stack->mounts.items[i], name, RMI_UNWATCHED, &info) != RM_ERR_NOT_FOUND)
            return true;
    }
    return false;
}

static void append_top_folder(const hint_search *s, const rmi_stack *stack, rmi_text *text)
{
    const rmi_mount *mount = s->top_mount;
    char buffer[RM_MAX_NAME + 1];
    rmi_text name = rmi_text_fixed(buffer, sizeof buffer);
    rmi_text_printf(&name, "%s%s%s", mount->at, s->top, s->name + mount->at_length);
    if (!name.cut && exists(stack, buffer))
        rmi_text_printf(text, "; %s has \"%s\": if \"%s\" is an extra top folder, mount it with root = \"%s%.*s\"",
                        mount->label, buffer, s->top, mount->root, (int)strlen(s->top) - 1, s->top);
}

static void append_remark_of_a_source(const rmi_stack *stack, const char *name, rmi_text *text)
{
    for (size_t i = 0; i < stack->mounts.count; i++) {
        const rmi_mount *mount = stack->mounts.items[i];
        char buffer[RM_MAX_NAME + 1];
        const char *inner = mount->source.explain_miss ? rmi_mount_inner_name(mount, name, buffer) : NULL;
        const char *remark = inner ? mount->source.explain_miss(inner, mount->source.user) : NULL;
        if (remark) {
            rmi_text_printf(text, "; %s: %s", mount->label, remark);
            return;
        }
    }
}

void rmi_append_hint(const rmi_stack *stack, const char *name, rmi_hint_effort effort, rmi_text *text)
{
    hint_search s = {.name = name};
    rmi_nearest_init(&s.nearest, name);
    if (effort == RMI_HINT_THOROUGH) {
        for (size_t i = 0; i < stack->mounts.count; i++)
            search_thoroughly(&s, stack->mounts.items[i]);
    } else {
        search_own_folder(&s, stack);
        if (!s.nearest.best[0])
            search_first_names(&s, stack);
    }

    append_remark_of_a_source(stack, name, text);
    if (s.top_mount)
        append_top_folder(&s, stack, text);
    /* At a distance of 0, the file has appeared since the miss. */
    if (s.nearest.best[0] && s.nearest.distance > 0 && exists(stack, s.nearest.best))
        rmi_text_printf(text, "; did you mean \"%s\"?", s.nearest.best);
}
