/* Listing a repository: its index, merged with what the cache has. */
#include "sources/repository/repository.h"

#include <string.h>

typedef struct listing {
    rmi_repository *repository;
    rmi_shared_index *shared;            /* or NULL */
    RMI_ARRAY(rm_repository_file) files; /* the index's first, in its order */
    rmi_strings strings;                 /* of the others */
} listing;

static rm_result add_cached(const rmi_download_record *record, void *context)
{
    listing *list = context;
    if (list->shared) {
        const rm_repository_file *listed;
        rm_result found = rmi_site_index_find(&list->shared->index, record->name, &listed);
        if (found == RM_OK && strcmp(listed->sha256, record->sha256) == 0)
            list->files.items[listed - list->shared->index.files.items].cached = true;
        if (found != RM_ERR_NOT_FOUND || !record->url[0])
            return RM_OK;
    }
    const rm_allocator *allocator = rmi_repository_allocator(list->repository);
    const char *path = rmi_strings_add(allocator, &list->strings, record->name);
    const char *sha256 = rmi_strings_add(allocator, &list->strings, record->sha256);
    rm_repository_file file = rmi_plain_file(path, record->size, sha256);
    file.cached = true;
    file.url = rmi_strings_add(allocator, &list->strings, record->url);
    return path && sha256 && file.url && RMI_PUSH(allocator, &list->files, file) ? RM_OK : RM_ERR_NO_MEMORY;
}

static rm_result gather(listing *list)
{
    size_t count = list->shared ? list->shared->index.files.count : 0;
    if (count > 0) {
        if (!RMI_RESERVE(rmi_repository_allocator(list->repository), &list->files, count))
            return RM_ERR_NO_MEMORY;
        memcpy(list->files.items, list->shared->index.files.items, count * sizeof *list->files.items);
        list->files.count = count;
    }
    rm_result result = rmi_disk_cache_list(&list->repository->downloader.cache, add_cached, list);
    if (list->files.count > count)
        rmi_site_index_sort(list->files.items, list->files.count);
    return result;
}

/* Paths are without the mount point. */
static rm_result visit_files(rmi_repository *repository, bool (*visit)(const rm_repository_file *file, void *user),
                             void *user)
{
    const rm_allocator *allocator = rmi_repository_allocator(repository);
    listing list = {.repository = repository, .shared = rmi_repository_index_acquire(repository)};
    rm_result result = gather(&list);
    for (size_t i = 0; result == RM_OK && i < list.files.count; i++)
        if (!visit(&list.files.items[i], user))
            break;
    rmi_strings_free(allocator, &list.strings);
    RMI_ARRAY_FREE(allocator, &list.files);
    rmi_repository_index_release(repository, list.shared);
    return result;
}

typedef struct name_visitor {
    bool (*visit)(const char *name, uint64_t size, void *context);
    void *context;
} name_visitor;

static bool visit_name(const rm_repository_file *file, void *user)
{
    const name_visitor *visitor = user;
    return visitor->visit(file->path, file->size, visitor->context);
}

rm_result rmi_repository_list_names(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context),
                                    void *context, void *repository)
{
    (void)folder;
    return visit_files(repository, visit_name, &(name_visitor){visit, context});
}

typedef struct mounted_visitor {
    const char *at;
    bool (*visit)(const rm_repository_file *file, void *user);
    void *user;
} mounted_visitor;

static bool visit_mounted(const rm_repository_file *file, void *user)
{
    const mounted_visitor *visitor = user;
    char path[RM_MAX_NAME + 1];
    rmi_text text = rmi_text_fixed(path, sizeof path);
    rmi_text_printf(&text, "%s%s", visitor->at, file->path);
    rm_repository_file mounted = *file;
    mounted.path = path;
    return text.cut || visitor->visit(&mounted, visitor->user);
}

rm_result rm_list_repository(rm_manager *rm, rm_mount mount, bool (*visit)(const rm_repository_file *file, void *user),
                             void *user)
{
    if (!visit)
        return rm_fail(RM_ERR_ARGUMENT, "rm_list_repository needs a function to call");
    rmi_repository *repository = rmi_repository_of(rm, mount);
    if (!repository)
        return rm_last_result();
    rm_result result = visit_files(repository, visit_mounted, &(mounted_visitor){repository->at, visit, user});
    rmi_repository_release(repository);
    return result;
}
