/* Applies moviepacks, and saves and restores preferences. Those are a moviepack that gives each choice's layer. */
#include <resmgr/moviepack.h>

#include "base/array.h"
#include "types/manifest/manifest.h"

#include <stdlib.h>
#include <string.h>

typedef struct choice {
    rm_preference preference;
    const rm_xml *element;
} choice;

typedef struct choices {
    rm_allocator allocator;
    RMI_ARRAY(choice) read;
    RMI_ARRAY(rm_preference) kept;
} choices;

/* ---- Reading ---- */

static rm_result read_choice(const rm_xml *prefer, choice *out)
{
    const rm_manifest_file *target = NULL;
    size_t targets = 0;
    for (const rm_xml *child = prefer->first_child; child; child = child->next) {
        if (rm_manifest_file_of(child)) {
            target = rm_manifest_file_of(child);
            targets++;
        }
    }
    if (targets != 1)
        return rm_xml_fail(prefer, RM_ERR_CORRUPT, "it needs one <ResourceRef> or <File> inside, and has %zu", targets);
    if (*target->sha256 || *target->mimetype)
        return rm_xml_fail(target->element, RM_ERR_CORRUPT,
                           "a target can't have a sha256 or a mimetype; put those in a manifest, and prefer that");
    const char *name = rm_xml_get(prefer, "virtual", "");
    const char *type = rm_xml_get(prefer, "type", target->type);
    const char *layer = rm_xml_get(prefer, "layer", "player");
    size_t type_length = rmi_xml_trim(&type, strlen(type));
    if (!*name || type_length == 0)
        return rm_xml_fail(prefer, RM_ERR_CORRUPT,
                           "it needs a virtual and a type, as in virtual=\"cycle-wall\" type=\"texture\"");
    if (!rm_hash_name(name))
        return rm_xml_fail(prefer, rm_last_result(), "%s", rm_last_message());
    bool of_moviepack = rmi_compare_folded(layer, "moviepack") == 0;
    if (!of_moviepack && rmi_compare_folded(layer, "player") != 0)
        return rm_xml_fail(prefer, RM_ERR_CORRUPT, "layer=\"%s\" must be player or moviepack", layer);

    type = rmi_xml_copy(rmi_xml_tree_of(prefer), type, type_length);
    *out = (choice){{type, name, target->name, of_moviepack ? RM_PREFER_MOVIEPACK : RM_PREFER_PLAYER}, prefer};
    return type ? RM_OK : RM_ERR_NO_MEMORY;
}

static rm_result read_choices(choices *all, const rm_manifest *manifest)
{
    const rm_xml *pack = rm_xml_child(manifest->root, "Moviepack");
    if (!pack)
        return rm_xml_fail(manifest->root, RM_ERR_CORRUPT, "this is not a moviepack: it has no <Moviepack>");
    for (; pack; pack = rm_xml_next(pack, "Moviepack")) {
        for (const rm_xml *prefer = rm_xml_child(pack, "Prefer"); prefer; prefer = rm_xml_next(prefer, "Prefer")) {
            choice one = {0};
            rm_result result = read_choice(prefer, &one);
            if (result != RM_OK)
                return result;
            if (!RMI_PUSH(&all->allocator, &all->read, one))
                return RM_ERR_NO_MEMORY;
        }
    }
    return RM_OK;
}

static int compare_virtuals(const choice *a, const choice *b)
{
    int order = rmi_compare_folded(a->preference.type, b->preference.type);
    return order ? order : rmi_compare_folded(a->preference.name, b->preference.name);
}

/* For each virtual, the player's choice comes first. */
static int compare_choices(const void *left, const void *right)
{
    const choice *a = left, *b = right;
    int order = compare_virtuals(a, b);
    order = order ? order : (int)a->preference.layer - (int)b->preference.layer;
    return order ? order : (a->element->line > b->element->line) - (a->element->line < b->element->line);
}

/* Keeps each choice once. As a moviepack the file has one layer, so a player's choice displaces the other. */
static rm_result drop_repeats(choices *all, bool as_moviepack)
{
    if (all->read.count > 1)
        qsort(all->read.items, all->read.count, sizeof(choice), compare_choices);
    for (size_t i = 0; i < all->read.count; i++) {
        const choice *one = &all->read.items[i];
        const choice *same = i > 0 && compare_virtuals(one - 1, one) == 0 ? one - 1 : NULL;
        bool repeated = same && same->preference.layer == one->preference.layer;
        if (repeated && rmi_compare_folded(same->preference.target, one->preference.target) != 0)
            return rm_xml_fail(one->element, RM_ERR_AMBIGUOUS, "line %lu prefers another target for \"%s\"",
                               (unsigned long)same->element->line, one->preference.name);
        if (repeated || (same && as_moviepack))
            continue;
        if (!RMI_PUSH(&all->allocator, &all->kept, one->preference))
            return RM_ERR_NO_MEMORY;
    }
    return RM_OK;
}

/* Applies a manifest's choices and frees it. Given NULL, it passes on the error of reading it. */
static rm_result apply(rm_manager *rm, const rm_manifest *manifest, bool as_moviepack)
{
    if (!manifest)
        return rm_last_result();
    choices all = {.allocator = rm_get_allocator(rm)};
    rm_result result = read_choices(&all, manifest);
    if (result == RM_OK)
        result = drop_repeats(&all, as_moviepack);
    if (result == RM_OK)
        result =
            rm_set_preferences(rm, as_moviepack ? RM_PREFER_MOVIEPACK : RM_PREFER_ALL, all.kept.items, all.kept.count);
    RMI_ARRAY_FREE(&all.allocator, &all.read);
    RMI_ARRAY_FREE(&all.allocator, &all.kept);
    rm_manifest_free(manifest);
    return result;
}

rm_result rm_apply_moviepack(rm_manager *rm, const char *name)
{
    if (!rm || !name)
        return rm_set_preferences(rm, RM_PREFER_MOVIEPACK, NULL, 0);
    char canonical[RMI_NAME_SIZE];
    rm_result result = rm_normalize_name(name, canonical);
    return result == RM_OK ? apply(rm, rmi_manifest_from_mount(rm, name, canonical), true) : result;
}

rm_result rm_restore_preferences(rm_manager *rm, const char *path)
{
    if (!rm || !path)
        return rm_fail(RM_ERR_ARGUMENT, "rm_restore_preferences needs a manager and a path");
    return apply(rm, rmi_manifest_from_disk(rm, path, NULL), false);
}

/* ---- Saving ---- */

typedef struct saver {
    rmi_text text;
    rm_result result;
} saver;

static bool write_choice(const rm_preference *preference, void *user)
{
    saver *s = user;
    rmi_text_printf(&s->text, "    <Prefer");
    bool written = rmi_manifest_write_attribute(&s->text, "virtual", preference->name) == RM_OK &&
                   rmi_manifest_write_attribute(&s->text, "type", preference->type) == RM_OK;
    rmi_text_printf(&s->text, "%s><File", preference->layer == RM_PREFER_MOVIEPACK ? " layer=\"moviepack\"" : "");
    written = written && rmi_manifest_write_attribute(&s->text, "src", preference->target) == RM_OK;
    rmi_text_printf(&s->text, "/></Prefer>\n");
    s->result = written ? RM_OK : RM_ERR_NAME;
    return written;
}

rm_result rm_save_preferences(rm_manager *rm, const char *path)
{
    if (!rm || !path)
        return rm_fail(RM_ERR_ARGUMENT, "rm_save_preferences needs a manager and a path");
    rm_allocator allocator = rm_get_allocator(rm);
    saver s = {.text = rmi_text_growing(&allocator)};
    rm_result result = rmi_manifest_write_start(&s.text, &(rm_metadata){.name = "preferences", .type = "moviepack"});
    rmi_text_printf(&s.text, "  <Moviepack>\n");
    if (result == RM_OK)
        result = rm_list_preferences(rm, RM_PREFER_ALL, write_choice, &s);
    if (result == RM_OK)
        result = s.result;
    rmi_text_printf(&s.text, "  </Moviepack>\n</Resource>\n");
    if (result == RM_OK)
        result = rmi_text_result(&s.text);
    if (result == RM_OK)
        result = rmi_write_whole_file(path, s.text.chars, s.text.length);
    rmi_text_free(&s.text);
    return result;
}
