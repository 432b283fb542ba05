/* Merging a repository's index with what its cache has. */
#include "sources/repository/list.h"

#include "base/compose.h"
#include "sources/repository/cache/entries.h"
#include "sources/repository/index_check.h"

#include <string.h>

typedef struct listing {
    rmi_repository *repository;
    rmi_index_table *table;              /* or NULL */
    RMI_ARRAY(rm_repository_file) files; /* the index's first, in its order */
    rmi_strings strings;                 /* of the others */
} listing;

static rm_result add_cached(const rmi_download_record *record, void *context)
{
    listing *list = context;
    if (list->table) {
        const rm_repository_file *listed;
        rm_result found = rmi_index_table_find(list->table, record->name, &listed);
        if (found == RM_OK && !record->url[0] && strcmp(listed->sha256, record->sha256) == 0)
            list->files.items[listed - list->table->index.files.items].cached = true;
        if (found != RM_ERR_NOT_FOUND || !record->url[0])
            return RM_OK;
    }
    if (list->repository->is_signed)
        return RM_OK;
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
    size_t count = list->table ? list->table->index.files.count : 0;
    if (count > 0) {
        if (!RMI_RESERVE(rmi_repository_allocator(list->repository), &list->files, count))
            return RM_ERR_NO_MEMORY;
        memcpy(list->files.items, list->table->index.files.items, count * sizeof *list->files.items);
        list->files.count = count;
    }
    return rmi_disk_cache_list(&list->repository->downloader.cache, add_cached, list);
}

static void end_listing(listing *list)
{
    const rm_allocator *allocator = rmi_repository_allocator(list->repository);
    rmi_strings_free(allocator, &list->strings);
    RMI_ARRAY_FREE(allocator, &list->files);
    rmi_repository_release_index(list->repository, list->table);
}

rm_result rmi_repository_list_names(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context),
                                    void *context, void *repository)
{
    /* An index has every name, so only a site without one needs a walk of the cache. */
    listing list = {.repository = repository, .table = rmi_repository_acquire_index(repository)};
    rm_result result = list.table ? RM_OK : gather(&list);
    const rm_repository_file *files = list.table ? list.table->index.files.items : list.files.items;
    size_t count = list.table ? list.table->index.files.count : list.files.count;
    for (size_t i = 0; result == RM_OK && i < count; i++)
        if (!files[i].url[0] && rmi_starts_with(files[i].path, folder) && !visit(files[i].path, files[i].size, context))
            break;
    end_listing(&list);
    return result;
}

rm_result rmi_repository_list_files(rmi_repository *repository,
                                    bool (*visit)(const rm_repository_file *file, void *user), void *user)
{
    listing list = {.repository = repository, .table = rmi_repository_acquire_index(repository)};
    rm_result result = gather(&list);
    rmi_site_index_sort(list.files.items, list.files.count);
    for (size_t i = 0; result == RM_OK && i < list.files.count; i++) {
        char path[RM_MAX_NAME + 1];
        rmi_text text = rmi_text_fixed(path, sizeof path);
        rm_repository_file file = list.files.items[i];
        char buffer[RM_MAX_NAME + 1];
        const char *listed = repository->root[0] ? rmi_composed(file.path, buffer) : file.path;
        if (!rmi_starts_with(listed, repository->root))
            continue;
        rmi_text_printf(&text, "%s%s", repository->at, listed + strlen(repository->root));
        file.path = path;
        if (!text.cut && !visit(&file, user))
            break;
    }
    end_listing(&list);
    return result;
}
