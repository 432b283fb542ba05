/* Moviepacks, and saved preferences, which are moviepacks that say whose choice each one is. */
#include <resmgr/moviepack.h>

#include "base/array.h"
#include "loaders/manifest.h"

#include <stdlib.h>
#include <string.h>

#define LAYERS 2

typedef struct choice {
    rm_preference preference;
    rm_preference_layer layer;
    const rm_xml *element;
} choice;

typedef struct choices {
    rm_allocator allocator;
    RMI_ARRAY(choice) read;
    RMI_ARRAY(rm_preference) layers[LAYERS];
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
                           "a target is only a name: give the sha256 or mimetype in a manifest of its own");
    const char *name = rm_xml_get(prefer, "virtual", "");
    const char *type = rm_xml_get(prefer, "type", target->type);
    const char *layer = rm_xml_get(prefer, "layer", "player");
    size_t type_length = rmi_xml_trim(&type, strlen(type));
    if (!*name || type_length == 0)
        return rm_xml_fail(prefer, RM_ERR_CORRUPT, "it needs both, as in virtual=\"cycle-wall\" type=\"texture\"");
    if (!rm_hash_name(name))
        return rm_xml_fail(prefer, rm_last_result(), "%s", rm_last_message());
    bool of_moviepack = rmi_compare_folded(layer, "moviepack") == 0;
    if (!of_moviepack && rmi_compare_folded(layer, "player") != 0)
        return rm_xml_fail(prefer, RM_ERR_CORRUPT, "layer=\"%s\" must be player or moviepack", layer);

    type = rmi_xml_copy(rmi_xml_tree_of(prefer), type, type_length);
    *out = (choice){{type, name, target->name}, of_moviepack ? RM_PREFER_MOVIEPACK : RM_PREFER_PLAYER, prefer};
    return type ? RM_OK : RM_ERR_NO_MEMORY;
}

static rm_result read_choices(choices *all, const rm_manifest *manifest)
{
    const rm_xml *pack = rm_xml_child(manifest->root, "Moviepack");
    if (!pack)
        return rm_xml_fail(manifest->root, RM_ERR_CORRUPT, "this is no moviepack: it has no <Moviepack>");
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
    order = order ? order : (int)a->layer - (int)b->layer;
    return order ? order : (a->element->line > b->element->line) - (a->element->line < b->element->line);
}

/* Sorts what was read into the layers. As a moviepack, all goes to that layer, but for what the player overrode. */
static rm_result sort_into_layers(choices *all, bool as_moviepack)
{
    if (all->read.count > 1)
        qsort(all->read.items, all->read.count, sizeof(choice), compare_choices);
    for (size_t i = 0; i < all->read.count; i++) {
        const choice *one = &all->read.items[i];
        const choice *same = i > 0 && compare_virtuals(one - 1, one) == 0 ? one - 1 : NULL;
        bool repeated = same && same->layer == one->layer;
        if (repeated && rmi_compare_folded(same->preference.target, one->preference.target) != 0)
            return rm_xml_fail(one->element, RM_ERR_AMBIGUOUS, "line %lu prefers another target for \"%s\"",
                               (unsigned long)same->element->line, one->preference.name);
        if (repeated || (same && as_moviepack))
            continue;
        rm_preference_layer layer = as_moviepack ? RM_PREFER_MOVIEPACK : one->layer;
        if (!RMI_PUSH(&all->allocator, &all->layers[layer], one->preference))
            return RM_ERR_NO_MEMORY;
    }
    return RM_OK;
}

static rm_result set_layers(rm_manager *rm, const choices *all, bool as_moviepack)
{
    const rm_preference *pack = all->layers[RM_PREFER_MOVIEPACK].items, *own = all->layers[RM_PREFER_PLAYER].items;
    size_t pack_count = all->layers[RM_PREFER_MOVIEPACK].count, own_count = all->layers[RM_PREFER_PLAYER].count;
    return as_moviepack ? rm_set_preferences(rm, RM_PREFER_MOVIEPACK, pack, pack_count)
                        : rm_set_all_preferences(rm, own, own_count, pack, pack_count);
}

/* Frees the manifest, which is NULL if it could not be read. */
static rm_result apply(rm_manager *rm, const rm_manifest *manifest, bool as_moviepack)
{
    if (!manifest)
        return rm_last_result();
    choices all = {.allocator = rm_get_allocator(rm)};
    rm_result result = read_choices(&all, manifest);
    if (result == RM_OK)
        result = sort_into_layers(&all, as_moviepack);
    if (result == RM_OK)
        result = set_layers(rm, &all, as_moviepack);
    RMI_ARRAY_FREE(&all.allocator, &all.read);
    for (size_t i = 0; i < LAYERS; i++)
        RMI_ARRAY_FREE(&all.allocator, &all.layers[i]);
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
    return apply(rm, rmi_manifest_from_disk(rm, path), false);
}

/* ---- Saving ---- */

typedef struct saver {
    rmi_text text;
    const char *layer; /* the attribute, ready to write */
    rm_result result;
} saver;

static bool write_choice(const rm_preference *preference, void *user)
{
    saver *s = user;
    rmi_text_printf(&s->text, "    <Prefer");
    bool written = rmi_manifest_write_attribute(&s->text, "virtual", preference->name) == RM_OK &&
                   rmi_manifest_write_attribute(&s->text, "type", preference->type) == RM_OK;
    rmi_text_printf(&s->text, "%s><File", s->layer);
    written = written && rmi_manifest_write_attribute(&s->text, "src", preference->target) == RM_OK;
    rmi_text_printf(&s->text, "/></Prefer>\n");
    s->result = written ? RM_OK : RM_ERR_NAME;
    return written;
}

static rm_result write_layer(rm_manager *rm, saver *s, rm_preference_layer layer)
{
    s->layer = layer == RM_PREFER_MOVIEPACK ? " layer=\"moviepack\"" : "";
    rm_result result = rm_list_preferences(rm, layer, write_choice, s);
    return result == RM_OK ? s->result : result;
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
        result = write_layer(rm, &s, RM_PREFER_PLAYER);
    if (result == RM_OK)
        result = write_layer(rm, &s, RM_PREFER_MOVIEPACK);
    rmi_text_printf(&s.text, "  </Moviepack>\n</Resource>\n");
    if (result == RM_OK)
        result = rmi_text_result(&s.text);
    if (result == RM_OK)
        result = rmi_write_whole_file(path, s.text.chars, s.text.length);
    rmi_text_free(&s.text);
    return result;
}
