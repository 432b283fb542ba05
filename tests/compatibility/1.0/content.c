/* Virtual resources, manifests, moviepacks, the catalog and repositories. Never to be changed. */
#include "program.h"

#define PIT "Ann/maps/pit-1.2.level.xml"

static const char pit[] = "<Resource author='Ann' category='maps' name='pit' version='1.2' type='level'><Files>"
                          "<File id='intro' type='text' src='./intro.txt'/>"
                          "<File id='outro' type='text' src='./outro.txt' load='lazy'/>"
                          "</Files><Wall height='2.5'/></Resource>";
static const char neon[] = "<Resource name='neon' type='moviepack'><Moviepack>"
                           "<Prefer virtual='wall' type='text'><File src='neon.txt'/></Prefer>"
                           "</Moviepack></Resource>";

static void switch_a_virtual(rm_manager *rm)
{
    rm_type text = rm_register_text(rm);
    rm_handle wall = rm_acquire(rm, text, "virtual/wall(plain.txt)");
    SAME(text_of(rm, wall), "plain");
    OK(rm_set_virtual(rm, text, "wall", "bricks.txt"));
    UPDATE_UNTIL(rm, strcmp(text_of(rm, wall), "bricks") == 0);
    EXPECT(rm_apply_moviepack(rm, "neon.xml") == (has_module("XML") ? RM_OK : RM_ERR_UNSUPPORTED));
    if (has_module("XML")) {
        OK(rm_save_preferences(rm, "look.xml"));
        OK(rm_set_virtual(rm, text, "wall", NULL));
        UPDATE_UNTIL(rm, strcmp(text_of(rm, wall), "neon") == 0);
        OK(rm_restore_preferences(rm, "look.xml"));
        UPDATE_UNTIL(rm, strcmp(text_of(rm, wall), "bricks") == 0);
    }
    OK(rm_set_preferences(rm, RM_PREFER_ALL, NULL, 0));
    UPDATE_UNTIL(rm, strcmp(text_of(rm, wall), "plain") == 0);
    OK(rm_release(rm, wall));
}

typedef struct level {
    const rm_manifest *manifest;
    double height;
} level;

static rm_result load_level(rm_load *load, void *user)
{
    (void)user;
    level *made = rm_load_alloc(load, sizeof *made);
    const rm_manifest *manifest = made ? rm_load_manifest(load) : NULL;
    if (!manifest)
        return rm_last_result();
    *made = (level){manifest, 1};
    rm_load_set_data(load, made, 0);
    return rm_xml_number(rm_xml_child(manifest->root, "Wall"), "height", &made->height);
}

static void read_a_manifest(rm_manager *rm)
{
    rm_handle handle = rm_acquire(rm, rm_register_xml_type(rm, "level", load_level, NULL), PIT);
    const level *loaded = rm_get(rm, handle);
    EXPECT(loaded && loaded->height == 2.5 && loaded->manifest->file_count == 2);
    SAME(loaded->manifest->place, PIT);
    SAME(text_of(rm, rm_manifest_handle(loaded->manifest, "intro")), "hello");
    rm_handle outro = rm_manifest_acquire(rm, loaded->manifest, "outro");
    SAME(text_of(rm, outro), "goodbye");
    OK(rm_release(rm, outro));
    OK(rm_release(rm, handle));
}

static bool count_installed(const rm_catalog_entry *entry, void *count)
{
    *(int *)count += entry->origin == RM_ORIGIN_INSTALLED && strcmp(entry->metadata.author, "Ann") == 0;
    return true;
}

static void count_manifest(const rm_repository_file *file, void *count)
{
    *(int *)count += file->manifest && strcmp(file->metadata.version, "1.2") == 0;
}

static void share_a_level(rm_manager *rm)
{
    rm_install_desc install = {.folder = "user"};
    OK(rm_package(rm, PIT, "pit.rmpak"));
    OK(rm_install_file(rm, "pit.rmpak", &install));
    rm_mount user = rm_mount_dir(rm, "user", &(rm_mount_desc){.confine = true});
    int installed = 0, published = 0;
    OK(rm_list_catalog(rm, &(rm_catalog_query){.type = "level", .installed = user}, count_installed, &installed));
    EXPECT(installed == 1);
    if (has_module("DOWNLOADS")) {
        OK(rm_publish("user", "site", &(rm_publish_desc){.on_file = count_manifest, .user = &published}));
        EXPECT(published == 1);
    }
    OK(rm_uninstall(rm, PIT, &install));
    EXPECT(rm_mounts_of(rm, "Ann/maps/intro.txt", NULL, 0) == 1);
}

/* Offline, so that nothing is sent anywhere. */
static void mount_a_repository(rm_manager *rm)
{
    rm_repository_desc desc = {.url = "https://maps.invalid/", .cache_dir = "cache", .offline = true};
    rm_mount site = rm_mount_repository(rm, &desc);
    if (!has_module("DOWNLOADS")) {
        EXPECT(!site.bits && rm_last_result() == RM_ERR_UNSUPPORTED);
        return;
    }
    EXPECT(site.bits && rm_refresh_repository(rm, site, 0) == RM_ERR_NETWORK);
    expect_text(rm, "neon.txt", "neon");
    OK(rm_empty_download_cache("cache", NULL));
}

void use_content(rm_manager *rm)
{
    rm_memory_file files[] = {text_file(PIT, pit),
                              text_file("Ann/maps/intro.txt", "hello"),
                              text_file("Ann/maps/outro.txt", "goodbye"),
                              text_file("neon.xml", neon),
                              text_file("neon.txt", "neon"),
                              text_file("plain.txt", "plain"),
                              text_file("bricks.txt", "bricks")};
    rm_mount_memory(rm, files, sizeof files / sizeof *files, NULL);
    switch_a_virtual(rm);
    if (has_module("XML"))
        read_a_manifest(rm);
    if (has_module("XML") && has_module("PACK"))
        share_a_level(rm);
    mount_a_repository(rm);
}
