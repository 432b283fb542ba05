/* Gives each folder of a site one spelling. A site with both Ann/ and ann/ would lose one of them on its way through
 * Windows or macOS, and its server would then not find what the index lists. */
#include "pipeline/publish/publish.h"

#include "base/log.h"
#include "base/map.h"
#include "base/text.h"

#include <string.h>

typedef struct spellings {
    const rm_allocator *allocator;
    rmi_strings old_paths;  /* of what the site has already */
    rmi_map files, folders; /* an id -> a path that starts with that name */
    bool out_of_memory;
} spellings;

static rm_id id_of_start(const char *path, size_t length)
{
    char start[RM_MAX_NAME + 1];
    memcpy(start, path, length);
    start[length] = '\0';
    return rm_hash_name(start);
}

static void learn(spellings *s, rmi_map *known, const char *path, size_t length)
{
    rm_id id = id_of_start(path, length);
    if (!rmi_map_get(known, id))
        s->out_of_memory |= !rmi_map_put(s->allocator, known, id, (void *)path);
}

static void learn_folders(spellings *s, const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        learn(s, &s->folders, path, (size_t)(slash - path));
}

static bool learn_old_file(const rm_entry *entry, void *user)
{
    spellings *s = user;
    const char *path = rmi_strings_add(s->allocator, &s->old_paths, entry->name);
    s->out_of_memory |= !path;
    if (path) {
        learn(s, &s->files, path, strlen(path));
        learn_folders(s, path);
    }
    return !s->out_of_memory;
}

static void respell_start(const rmi_map *known, char *path, size_t length)
{
    const char *spelling = rmi_map_get(known, id_of_start(path, length));
    if (spelling && rmi_compare_folded_n(spelling, path, length) == 0)
        memcpy(path, spelling, length);
}

/* A file that the site has keeps its path, even if its folder also exists in another letter case. */
static void respell(spellings *s, char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        respell_start(&s->folders, path, (size_t)(slash - path));
    respell_start(&s->files, path, strlen(path));
    learn_folders(s, path);
}

/* The mount's warnings are dropped, since they would be about files that are not being published. */
static rm_result learn_site(spellings *s, const char *site)
{
    rm_manager *rm = rm_create(&(rm_config){.allocator = *s->allocator, .log = rmi_log_nothing});
    rm_result result = rm && rm_mount_dir(rm, site, &(rm_mount_desc){.trusted = true}).bits
                           ? rm_list(rm, NULL, learn_old_file, s)
                           : rm_last_result();
    rm_destroy(rm);
    return result;
}

rm_result rmi_publication_respell(rmi_publication *publication)
{
    spellings s = {.allocator = &publication->allocator};
    rm_result result = learn_site(&s, publication->site);
    for (size_t i = 0; result == RM_OK && !s.out_of_memory && i < publication->files.count; i++)
        respell(&s, publication->files.items[i].path);
    rmi_map_free(s.allocator, &s.files);
    rmi_map_free(s.allocator, &s.folders);
    rmi_strings_free(s.allocator, &s.old_paths);
    return s.out_of_memory ? rm_fail(RM_ERR_NO_MEMORY, "no memory for the site's names") : result;
}
