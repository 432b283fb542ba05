/* An XML type of your own, in three steps: write the XML (community/Ann/rooms/vault-1.0.room.xml), write a loader, and
 * register it. The library handles <Files>, and the loader reads <Prop>. Then a moviepack changes the room's look. */
#include <resmgr/resmgr.h>
#include <stdio.h>

typedef struct prop {
    rm_handle image; /* the room holds it */
    double x, y;
} prop;

typedef struct room {
    const rm_metadata *about;
    size_t prop_count;
    prop props[];
} room;

static rm_result read_prop(const rm_manifest *manifest, const rm_xml *element, prop *out)
{
    *out = (prop){.image = rm_manifest_handle(manifest, rm_xml_get(element, "image", ""))};
    if (rm_handle_is_null(out->image))
        return rm_xml_fail(element, RM_ERR_CORRUPT, "its image must be the id of a <File>");
    rm_result result = rm_xml_number(element, "x", &out->x);
    return result == RM_OK ? rm_xml_number(element, "y", &out->y) : result;
}

static rm_result load_room(rm_load *load, void *user)
{
    (void)user;
    const rm_manifest *manifest = rm_load_manifest(load); /* the room will be ready once its files are */
    if (!manifest)
        return rm_last_result();
    const rm_xml *first = rm_xml_child(manifest->root, "Prop");
    size_t count = 0;
    for (const rm_xml *element = first; element; element = rm_xml_next(element, "Prop"))
        count++;

    room *r = rm_load_alloc(load, sizeof *r + count * sizeof(prop));
    if (!r)
        return RM_ERR_NO_MEMORY;
    r->about = &manifest->metadata;
    r->prop_count = 0;
    rm_load_set_data(load, r, 0);
    rm_result result = RM_OK;
    for (const rm_xml *element = first; element && result == RM_OK; element = rm_xml_next(element, "Prop"))
        result = read_prop(manifest, element, &r->props[r->prop_count++]);
    return result;
}

static void show(rm_manager *rm, const room *r)
{
    printf("%s by %s\n", r->about->name, r->about->author);
    for (size_t i = 0; i < r->prop_count; i++) {
        const prop *p = &r->props[i];
        const rm_image *image = rm_get(rm, p->image);
        const uint8_t *corner = image->pixels;
        printf("    at %g, %g: %s, with the corner #%02x%02x%02x\n", p->x, p->y, rm_name(rm, p->image), corner[0],
               corner[1], corner[2]);
    }
}

int main(void)
{
    rm_manager *rm = rm_create(NULL);
    rm_mount_dir(rm, "examples/assets", NULL);
    rm_mount_dir(rm, "examples/community", NULL);
    rm_register_image(rm);
    rm_type type = rm_register_xml_type(rm, "room", load_room, NULL);

    rm_handle vault = rm_acquire(rm, type, "Ann/rooms/vault-1.0.room.xml");
    if (rm_status(rm, vault) == RM_OK) {
        show(rm, rm_get(rm, vault));

        /* A game just goes on with its frames: the wall switches in one of them, and the room reloads with it. */
        uint32_t revision = rm_revision(rm, vault);
        rm_apply_moviepack(rm, "Ann/outdoors-1.0.moviepack.xml");
        for (int frame = 0; frame < 100 && rm_revision(rm, vault) == revision; frame++)
            rm_update(rm, 2000);
        show(rm, rm_get(rm, vault));
    } else {
        printf("%s\n", rm_message(rm, vault));
    }
    rm_release(rm, vault);
    rm_destroy(rm);
    return 0;
}
