/* Checking a repository's desc and applying its defaults; and closing the repository again. */
#include "sources/repository/lifetime.h"

#include "base/compose.h"
#include "sources/repository/download/places.h"
#include "sources/repository/fetch_run.h"
#include "sources/repository/index_check.h"
#include "sources/repository/registry.h"
#include "sources/repository/signing/pem_keys.h"
#include "sources/repository/upkeep.h"

#include <stdio.h>
#include <string.h>

#define OR_DEFAULT(value, fallback) ((value) ? (value) : (fallback))

/* ---- Freeing ---- */

static void free_repository(rmi_repository *repository)
{
    rmi_downloader *downloader = &repository->downloader;
    rm_allocator allocator = downloader->allocator;
    rmi_fetches_stop(repository);
    rmi_fetches_free(&repository->fetches);
    rmi_index_check_free(repository);
    rmi_upkeep_finish(repository);
    for (size_t i = 0; i < repository->opened_by_url.capacity; i++)
        rmi_free(&allocator, repository->opened_by_url.entries[i].value, sizeof(rm_file_info));
    rmi_map_free(&allocator, &repository->opened_by_url);
    rmi_http_free(&downloader->http);
    rmi_strings_free(&allocator, &downloader->sites);
    rmi_free_string(&allocator, downloader->allowed_hosts);
    rmi_free_string(&allocator, downloader->redirect_hosts);
    rmi_free_string(&allocator, downloader->http.ca_file);
    rmi_free_string(&allocator, downloader->http.proxy);
    rmi_condition_destroy(&repository->driver_left);
    rmi_mutex_destroy(&repository->lock);
    RMI_DELETE(&allocator, repository);
}

void rmi_repository_release(void *repository)
{
    if (rmi_repository_remove_user(repository))
        free_repository(repository);
}

/* ---- Reading the desc ---- */

/* Also appends the site's host to a list like allowed_hosts. */
static rm_result add_site(rmi_downloader *downloader, const char *given, size_t length, rmi_text *hosts)
{
    char site[RMI_SITE_SIZE];
    rmi_url url;
    if (!rmi_copy_printable(site, sizeof site, given, length))
        return rm_fail(RM_ERR_ARGUMENT, "a repository's URL is too long, or has a control character");
    rm_result result = rmi_url_parse(&url, site, NULL);
    if (result == RM_OK)
        result = rmi_check_scheme(downloader, &url);
    if (result != RM_OK)
        return result;
    rmi_text text = rmi_text_fixed(site, sizeof site);
    rmi_text_printf(&text, "%s%s", url.text, url.text[strlen(url.text) - 1] == '/' ? "" : "/");
    if (text.cut || strpbrk(site, "?#"))
        return rm_fail(RM_ERR_ARGUMENT, "\"%.200s\" is too long, or has a query; give the URL of a folder", url.text);

    rmi_text_printf(hosts, ";%s:%s", url.host, url.port);
    if (strcmp(url.port, "80") == 0) /* an http site may redirect to its https form */
        rmi_text_printf(hosts, ";%s:443", url.host);
    return rmi_strings_add(&downloader->allocator, &downloader->sites, site) ? RM_OK : RM_ERR_NO_MEMORY;
}

static rm_result set_servers(rmi_downloader *downloader, const rm_repository_desc *desc)
{
    downloader->allow_http = desc->allow_http;
    rmi_text hosts = rmi_text_growing(&downloader->allocator);
    rmi_text_printf(&hosts, "%s", OR_DEFAULT(desc->allowed_hosts, ""));
    rm_result result = rmi_hosts_check(desc->allowed_hosts);
    if (result == RM_OK)
        result = add_site(downloader, desc->url, strlen(desc->url), &hosts);
    const char *mirrors = desc->mirrors, *mirror;
    size_t length;
    while (result == RM_OK && rmi_next_item(&mirrors, ";", &mirror, &length))
        result = add_site(downloader, mirror, length, &hosts);
    if (result == RM_OK && !hosts.cut) {
        downloader->allowed_hosts = rmi_copy_string(&downloader->allocator, OR_DEFAULT(desc->allowed_hosts, ""));
        downloader->redirect_hosts = rmi_copy_string(&downloader->allocator, hosts.chars);
    }
    if (result == RM_OK && (!downloader->allowed_hosts || !downloader->redirect_hosts))
        result = rm_fail(RM_ERR_NO_MEMORY, "no memory for the allowed hosts");
    rmi_text_free(&hosts);
    return result;
}

static rm_result set_connection(rmi_downloader *downloader, const rm_repository_desc *desc)
{
    rmi_http *http = &downloader->http;
    downloader->servers.connections = OR_DEFAULT(desc->connections, 6);
    downloader->servers.attempts = OR_DEFAULT(desc->attempts, 3);
    downloader->servers.retry_ms = OR_DEFAULT(desc->retry_ms, 250);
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

static rm_result set_key(rmi_repository *repository, const char *pem)
{
    repository->is_signed = pem != NULL; /* "" is an error: a key that failed to load must not turn checking off */
    rm_result result = pem ? rmi_public_key_parse(pem, &repository->public_key) : RM_OK;
    return result == RM_OK ? RM_OK : rm_fail(result, "public_key: %s", rm_last_message());
}

static void set_folder(char out[RM_MAX_NAME + 2], const char *folder)
{
    char normal[RM_MAX_NAME + 1], buffer[RM_MAX_NAME + 1];
    if (folder && rm_normalize_name(folder, normal) == RM_OK)
        (void)snprintf(out, RM_MAX_NAME + 2, "%s/", rmi_composed(normal, buffer));
}

static void set_policy(rmi_repository *repository, const rm_repository_desc *desc)
{
    repository->max_file_bytes = OR_DEFAULT(desc->max_file_bytes, rm_get_limits(repository->rm).file_bytes);
    repository->patience_us = (uint64_t)OR_DEFAULT(desc->patience_ms, 2000) * 1000;
    /* A file that expires within the hour should not count as current for a whole hour. */
    uint32_t usual_s = desc->max_age_s && desc->max_age_s < 3600 ? desc->max_age_s : 3600;
    repository->revalidate_us = (uint64_t)OR_DEFAULT(desc->revalidate_s, usual_s) * 1000000;
    repository->offline = desc->offline;
    repository->fallback = !desc->rank_with_local;
    repository->watch = desc->mount.watch;
    repository->index.result = RM_PENDING;
    repository->index.asked = desc->offline ? 0 : 1;
    set_folder(repository->at, desc->mount.at);
    set_folder(repository->root, desc->mount.root);
}

rmi_repository *rmi_repository_create(rm_manager *rm, const rm_repository_desc *desc)
{
    rm_allocator allocator = rm_get_allocator(rm);
    rmi_repository *repository = RMI_NEW(&allocator, rmi_repository);
    if (!repository)
        return NULL;
    repository->rm = rm;
    repository->downloader.allocator = allocator;
    rmi_mutex_init(&repository->lock);
    rmi_condition_init(&repository->driver_left);
    rmi_holds_init(&repository->holds);
    rmi_fetches_init(&repository->fetches, rmi_repository_allocator(repository), &repository->holds);
    rmi_upkeep_init(repository);
    set_policy(repository, desc);

    if (set_key(repository, desc->public_key) == RM_OK &&
        rmi_http_init(&repository->downloader.http, &repository->downloader.allocator) == RM_OK &&
        set_servers(&repository->downloader, desc) == RM_OK && set_connection(&repository->downloader, desc) == RM_OK &&
        set_cache(&repository->downloader, desc) == RM_OK && rmi_index_check_restore(repository) == RM_OK &&
        rmi_repository_register(repository))
        return repository;
    free_repository(repository);
    return NULL;
}
