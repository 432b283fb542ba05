/* Making a repository from its desc, finding it again by its mount, and freeing it. */
#include "sources/repository/repository.h"

#include "base/error.h"
#include "base/text.h"
#include "common/attachment.h"

#include <stdio.h>
#include <string.h>

#define LIST_KEY "rm.repositories"
#define OR_DEFAULT(value, fallback) ((value) ? (value) : (fallback))

/* ---- The manager's repositories ---- */

typedef struct rmi_repository_list {
    rmi_attachment attachment;
    rmi_repository *first;
} rmi_repository_list;

rmi_repository *rmi_repository_of(rm_manager *rm, rm_mount mount)
{
    if (!rm) {
        rm_fail(RM_ERR_ARGUMENT, "the manager is NULL");
        return NULL;
    }
    /* One that was unmounted stays in the list while its files are open. */
    rmi_repository_list *list = rm_get_mount_label(rm, mount, NULL, 0) > 0 ? rm_find_attachment(rm, LIST_KEY) : NULL;
    rmi_repository *repository = NULL;
    if (list) {
        rmi_lock(&list->attachment.mutex);
        for (repository = list->first; repository && repository->mount.bits != mount.bits;)
            repository = repository->next;
        if (repository)
            repository->users++;
        rmi_unlock(&list->attachment.mutex);
    }
    if (!repository)
        rm_fail(RM_ERR_STALE, "the mount is not a repository, or has been unmounted");
    return repository;
}

void rmi_repository_wake(rmi_repository *repository)
{
    rmi_lock(&repository->list->attachment.mutex);
    rm_mount mount = repository->mount;
    rmi_unlock(&repository->list->attachment.mutex);
    rmi_kept_error error;
    rmi_keep_error(&error);
    if (rm_wake_mount(repository->rm, mount) != RM_OK) /* it is not mounted yet, or any more */
        rmi_restore_error(&error);
}

static void free_repository(rmi_repository *repository)
{
    rmi_downloader *downloader = &repository->downloader;
    rm_allocator allocator = downloader->allocator;
    rmi_repository_stop(repository);
    rmi_repository_index_release(repository, repository->index);
    rmi_http_free(&downloader->http);
    rmi_strings_free(&allocator, &downloader->sites);
    rmi_free_string(&allocator, downloader->hosts);
    rmi_free_string(&allocator, downloader->http.ca_file);
    rmi_free_string(&allocator, downloader->http.proxy);
    rmi_condition_destroy(&repository->changed);
    rmi_mutex_destroy(&repository->lock);
    RMI_DELETE(&allocator, repository);
}

void rmi_repository_release(void *user)
{
    rmi_repository *repository = user;
    rmi_repository_list *list = repository->list;
    rmi_lock(&list->attachment.mutex);
    bool last = --repository->users == 0;
    if (last) {
        rmi_repository **link = &list->first;
        while (*link != repository)
            link = &(*link)->next;
        *link = repository->next;
    }
    rmi_unlock(&list->attachment.mutex);
    if (last)
        free_repository(repository);
}

/* ---- Reading the desc ---- */

static rm_result add_site(rmi_downloader *downloader, const char *given, size_t length, rmi_text *hosts)
{
    char site[RMI_SITE_SIZE];
    rmi_url url;
    if (!rmi_copy_printable(site, sizeof site, given, length))
        return rm_fail(RM_ERR_ARGUMENT, "a repository's URL is too long, or has a control character");
    rm_result result = rmi_url_parse(&url, site, NULL);
    if (result != RM_OK)
        return result;
    rmi_text text = rmi_text_fixed(site, sizeof site);
    rmi_text_printf(&text, "%s%s", url.text, url.text[strlen(url.text) - 1] == '/' ? "" : "/");
    if (text.cut || strpbrk(site, "?#"))
        return rm_fail(RM_ERR_ARGUMENT, "\"%.200s\" is too long, or has a query; give the URL of a folder", url.text);

    rmi_text_printf(hosts, ";%s:%s", url.host, url.port);
    if (strcmp(url.port, "80") == 0) /* sites move to https */
        rmi_text_printf(hosts, ";%s:443", url.host);
    return rmi_strings_add(&downloader->allocator, &downloader->sites, site) ? RM_OK : RM_ERR_NO_MEMORY;
}

static rm_result set_servers(rmi_downloader *downloader, const rm_repository_desc *desc)
{
    rmi_text hosts = rmi_text_growing(&downloader->allocator);
    rmi_text_printf(&hosts, "%s", OR_DEFAULT(desc->allowed_hosts, ""));
    rm_result result = rmi_hosts_check(desc->allowed_hosts);
    if (result == RM_OK)
        result = add_site(downloader, desc->url, strlen(desc->url), &hosts);
    const char *mirrors = desc->mirrors, *mirror;
    size_t length;
    while (result == RM_OK && rmi_next_item(&mirrors, ";", &mirror, &length))
        result = add_site(downloader, mirror, length, &hosts);
    if (result == RM_OK && (hosts.cut || !(downloader->hosts = rmi_copy_string(&downloader->allocator, hosts.chars))))
        result = rm_fail(RM_ERR_NO_MEMORY, "no memory for the allowed hosts");
    rmi_text_free(&hosts);
    return result;
}

static rm_result set_connection(rmi_downloader *downloader, const rm_repository_desc *desc)
{
    rmi_http *http = &downloader->http;
    downloader->attempts = OR_DEFAULT(desc->attempts, 3);
    downloader->retry_ms = OR_DEFAULT(desc->retry_ms, 250);
    http->timeout_us = (uint64_t)OR_DEFAULT(desc->timeout_ms, 15000) * 1000;
    if (desc->ca_file) {
        char path[RMI_PATH_SIZE];
        rm_result result = rmi_real_path(desc->ca_file, path);
        if (result != RM_OK)
            return rm_fail(result, "ca_file: %s", rm_last_message());
        http->ca_file = rmi_copy_string(&downloader->allocator, path);
    }
    http->proxy = desc->proxy ? rmi_copy_string(&downloader->allocator, desc->proxy) : NULL;
    return (desc->ca_file && !http->ca_file) || (desc->proxy && !http->proxy) ? RM_ERR_NO_MEMORY : RM_OK;
}

static rm_result set_cache(rmi_downloader *downloader, const rm_repository_desc *desc)
{
    rmi_disk_cache *cache = &downloader->cache;
    cache->max_bytes = OR_DEFAULT(desc->max_cache_bytes, (uint64_t)1 << 30);
    cache->max_age_s = OR_DEFAULT(desc->max_age_s, 90 * 24 * 3600);
    (void)snprintf(cache->site, sizeof cache->site, "%s", downloader->sites.items[0]);

    char folder[RMI_PATH_SIZE];
    if (rmi_make_folders(desc->cache_dir) != RM_OK || rmi_real_path(desc->cache_dir, folder) != RM_OK)
        return rm_fail(RM_ERR_IO, "cache_dir: %s", rm_last_message());
    size_t length = strlen(folder);
    if (length >= sizeof cache->folder)
        return rm_fail(RM_ERR_LIMIT, "cache_dir: the path is too long");
    memcpy(cache->folder, folder, length + 1);
    return RM_OK;
}

static void set_policy(rmi_repository *repository, const rm_repository_desc *desc)
{
    repository->max_file_bytes = OR_DEFAULT(desc->max_file_bytes, rm_get_limits(repository->rm).file_bytes);
    repository->connections = OR_DEFAULT(desc->connections, 6);
    repository->patience_us = (uint64_t)OR_DEFAULT(desc->patience_ms, 2000) * 1000;
    /* What may not be kept for an hour is not current for an hour either. */
    uint32_t usual_s = desc->max_age_s && desc->max_age_s < 3600 ? desc->max_age_s : 3600;
    repository->revalidate_us = (uint64_t)OR_DEFAULT(desc->revalidate_s, usual_s) * 1000000;
    repository->offline = desc->offline;
    repository->fallback = !desc->rank_with_local;
    repository->watch = desc->mount.watch;
    repository->index_result = RM_PENDING;
    repository->index_asked = desc->offline ? 0 : 1;
    char at[RM_MAX_NAME + 1];
    if (desc->mount.at && rm_normalize_name(desc->mount.at, at) == RM_OK)
        (void)snprintf(repository->at, sizeof repository->at, "%s/", at);
}

static rmi_repository *create_repository(rm_manager *rm, const rm_repository_desc *desc)
{
    rm_allocator allocator = rm_get_allocator(rm);
    rmi_repository *repository = RMI_NEW(&allocator, rmi_repository);
    if (!repository)
        return NULL;
    repository->rm = rm;
    repository->downloader.allocator = allocator;
    rmi_mutex_init(&repository->lock);
    rmi_condition_init(&repository->changed);
    rmi_list_init(&repository->holds);
    set_policy(repository, desc);

    if (rmi_http_init(&repository->downloader.http) == RM_OK && set_servers(&repository->downloader, desc) == RM_OK &&
        set_connection(&repository->downloader, desc) == RM_OK && set_cache(&repository->downloader, desc) == RM_OK &&
        rmi_repository_index_restore(repository) == RM_OK)
        return repository;
    free_repository(repository);
    return NULL;
}

rm_mount rm_mount_repository(rm_manager *rm, const rm_repository_desc *desc)
{
    if (!rm || !desc || !desc->url || !desc->cache_dir || !desc->cache_dir[0]) {
        rm_fail(RM_ERR_ARGUMENT, "rm_mount_repository needs a manager, a url and a cache_dir");
        return (rm_mount){0};
    }
    rmi_repository_list *list = rmi_attachment_of(rm, LIST_KEY, sizeof *list, NULL);
    rmi_repository *repository = list ? create_repository(rm, desc) : NULL;
    if (!repository)
        return (rm_mount){0};

    rmi_lock(&list->attachment.mutex);
    repository->list = list;
    repository->users = 2; /* the mount, and this call */
    repository->next = list->first;
    list->first = repository;
    rmi_unlock(&list->attachment.mutex);

    rm_source_desc source = {.label = repository->downloader.cache.site,
                             .list = rmi_repository_list_names,
                             .poll = rmi_repository_poll,
                             .destroy = rmi_repository_release,
                             .fallback = repository->fallback,
                             .user = repository};
    rmi_repository_describe_files(&source);
    rm_mount mount = rm_mount_source(rm, &source, &desc->mount);
    rmi_lock(&list->attachment.mutex);
    repository->mount = mount;
    rmi_unlock(&list->attachment.mutex);
    rmi_repository_wake(repository); /* for an open that came before the mount was known */
    rmi_repository_release(repository);
    return mount;
}
