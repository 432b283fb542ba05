/* Repositories: static files on any web server, downloaded on demand into a cache on disk.
 *
 *     rm_mount_repository(rm, &(rm_repository_desc){.url = "https://maps.example.org/", .cache_dir = "cache"});
 *     rm_handle map = rm_acquire_async(rm, level, "Ann/maps/pit-1.2.level.xml");
 *
 * A download takes no worker: it runs on the I/O thread or, with no workers, inside updates and waits. libcurl has an
 * allocator of its own, and may start a short thread to look up a host's name. In a build without downloads, every
 * call here fails with RM_ERR_UNSUPPORTED.
 */
#ifndef RESMGR_REPOSITORY_H
#define RESMGR_REPOSITORY_H

#include <resmgr/manager.h>
#include <resmgr/manifest.h>
#include <resmgr/mount.h>
#include <resmgr/publish.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rm_repository_desc {
    const char *url;          /* the site's folder; http or https */
    const char *cache_dir;    /* made if need be; repositories and processes may share one */
    uint64_t max_cache_bytes; /* beyond it the least recently used files go; 0: 1 GiB */
    uint32_t max_age_s;       /* a cached file goes once it has been unused this long; 0: 90 days; or RM_FOREVER */
    rm_mount_desc mount;      /* with watch, the index is checked every revalidate_s even if nothing is loaded */
    const char *mirrors;      /* "https://a/maps;https://b/maps": copies of the site, tried in order after url */
    /* "cdn.example.org;*.example.net;example.com:8080", or "*": where a name's own URLs and redirects may lead,
     * besides the servers of url and mirrors. */
    const char *allowed_hosts;
    const char *ca_file;     /* PEM certificates to trust in place of the system's */
    const char *proxy;       /* NULL: as the environment says (https_proxy and the like); "": none */
    uint64_t max_file_bytes; /* a larger download fails with RM_ERR_LIMIT; 0: the manager's limit on a file */
    uint32_t connections;    /* downloads at once; 0: 6 */
    uint32_t attempts;       /* at each server, where trying again may help; 0: 3 */
    uint32_t retry_ms;       /* the pause before the second attempt, doubled for each further one; 0: 250 */
    uint32_t timeout_ms;     /* how long a server may take to connect, or to send the next kibibyte; 0: 15 s */
    uint32_t patience_ms;    /* how long a cached file waits to hear whether it is still current; 0: 2 s */
    uint32_t revalidate_s;   /* how long the index, or a file that no index lists, counts as current; 0: 1 hour */
    bool offline;            /* use the cache, and never the network */
    bool rank_with_local;    /* rank by mount.priority among all mounts, instead of below the local ones */
} rm_repository_desc;

/* Mounts a repository, and returns without waiting for the network. url and cache_dir are required. A load from it can
 * fail with RM_ERR_NOT_FOUND, RM_ERR_NETWORK, RM_ERR_CORRUPT (not what the index promised), RM_ERR_LIMIT or RM_ERR_IO.
 * Fails: RM_ERR_ARGUMENT for a URL that isn't http or https, or RM_ERR_IO if the cache's folder can't be made.
 * Thread: any. */
RM_API rm_mount rm_mount_repository(rm_manager *rm, const rm_repository_desc *desc);

/* Asks the server for its index now and waits for the answer, so that listings and globs are complete. Resources whose
 * files changed then reload, and cached files that no index lists are revalidated at their next use. A site with no
 * index is RM_OK.
 * Fails: RM_ERR_STALE if the mount is not a repository, RM_ERR_TIMEOUT (the request goes on), RM_ERR_NETWORK if it is
 * offline, or as a download does. The last good index then stays in use.
 * Thread: any. */
RM_API rm_result rm_refresh_repository(rm_manager *rm, rm_mount mount, uint32_t timeout_us);

/* Visits the files of the last index that arrived, in this run or an earlier one, and the cached ones that came without
 * an index, sorted by path. It never waits for the network: see rm_refresh_repository.
 * Fails: RM_ERR_STALE if the mount is not a repository.
 * Thread: any. */
RM_API rm_result rm_list_repository(rm_manager *rm, rm_mount mount,
                                    bool (*visit)(const rm_repository_file *file, void *user), void *user);

/* Deletes the downloads in a cache's folder, of every repository, and no other file. It is safe while the cache is in
 * use, and a folder that isn't there is empty already. freed_bytes may be NULL.
 * Fails: RM_ERR_IO.
 * Thread: any. */
RM_API rm_result rm_empty_download_cache(const char *cache_dir, uint64_t *freed_bytes);

#ifdef __cplusplus
}
#endif
#endif
