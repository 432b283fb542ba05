/* Repositories: static files on any web server, downloaded on demand into a cache on disk.
 *
 *     rm_mount_repository(rm, &(rm_repository_desc){.url = "https://maps.example.org/", .cache_dir = "cache"});
 *     rm_handle map = rm_acquire_async(rm, level, "Ann/maps/pit-1.2.level.xml");
 *
 * A download does not occupy a worker. It runs on the I/O thread or, if there are no workers, inside updates and waits.
 * libcurl uses its own allocator, and may start a short-lived thread for a DNS look-up. In a build without downloads,
 * every call here fails with RM_ERR_UNSUPPORTED.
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
    const char *url;       /* the site's folder, with no query, user name or password */
    const char *cache_dir; /* made if need be; repositories and processes may share one */
    /* The disk space for the whole folder, beyond which the least recently used files are removed; 0: 1 GiB. A file
     * counts in blocks of 4 KiB, with one more for its record. */
    uint64_t max_cache_bytes;
    uint32_t max_age_s; /* a cached file is removed once it has been unused this long; 0: 90 days; or RM_FOREVER */
    /* With `watch`, the index is checked every revalidate_s even if nothing is loaded, and resources whose files
     * changed reload. `trusted` is ignored: a repository is never trusted. */
    rm_mount_desc mount;
    const char *mirrors; /* "https://a/maps;https://b/maps": copies of the site, tried in order after url */
    /* "cdn.example.org;*.example.net;example.com:8080", or "*". A name's own URLs may lead to these hosts, and into the
     * folders of url and mirrors. Redirects may lead to these hosts, and to the hosts of url and mirrors. */
    const char *allowed_hosts;
    const char *ca_file;     /* PEM certificates to trust in place of the system's */
    const char *proxy;       /* NULL: as https_proxy and the like say, or Windows' settings; "": none */
    uint64_t max_file_bytes; /* a larger download fails with RM_ERR_LIMIT; 0: the manager's limit on a file */
    uint32_t connections;    /* downloads at once; 0: 6 */
    uint32_t attempts;       /* for each file at each server, where trying again may help; 0: 3 */
    uint32_t retry_ms;       /* the pause before the second attempt, doubled for each further one; 0: 250 */
    uint32_t timeout_ms;     /* how long a server may take to connect, or to send the next kibibyte; 0: 15 s */
    uint32_t patience_ms;    /* how long a cached file waits to hear whether it is still current; 0: 2 s */
    /* After this time, the next load checks the index again, or revalidates a file that no index lists; 0: 1 hour, or
     * max_age_s if that is less. */
    uint32_t revalidate_s;
    bool offline;         /* use only the cache, and never the network */
    bool rank_with_local; /* rank by mount.priority among all mounts, instead of below the local ones */
    bool allow_http;      /* allow plain http to other machines than this one; anyone on the way can then swap files */
    /* The text of a PEM file with a P-256 public key; or NULL. The mount then serves only the files of an index that
     * was signed with the private key (see rm_publish_desc), whether they come from the site, the cache or a name's own
     * URL. An index that is unsigned, wrongly signed or older than the last one seen is RM_ERR_CORRUPT. */
    const char *public_key;
} rm_repository_desc;

/* Mounts a repository, and returns without waiting for the network. url and cache_dir are required. A load from it can
 * fail with RM_ERR_NOT_FOUND, RM_ERR_NETWORK, RM_ERR_CORRUPT (not what the index promised), RM_ERR_LIMIT or RM_ERR_IO.
 * Fails: RM_ERR_ARGUMENT for a URL that isn't https, or http where that is allowed, and for a bad public_key; or
 * RM_ERR_IO if the cache's folder can't be made.
 * Thread: any. */
RM_API rm_mount rm_mount_repository(rm_manager *rm, const rm_repository_desc *desc);

/* Asks the server for its index now and waits for the answer, so that listings and globs are complete. Resources whose
 * files have changed then reload; without mount.watch, nothing else reloads them. Cached files that no index lists are
 * revalidated at their next use, and a server that was given up as down is tried again. A site that has never had an
 * index is RM_OK. After RM_ERR_TIMEOUT, calling again within 10 s with the same timeout, or a shorter one, waits for
 * the same request, so a game can poll it each frame.
 * Fails: RM_ERR_STALE if the mount is not a repository, RM_ERR_TIMEOUT (the request goes on), RM_ERR_NETWORK if it is
 * offline or the index has gone, or as a download does. The last good index then stays in use.
 * Thread: any. */
RM_API rm_result rm_refresh_repository(rm_manager *rm, rm_mount mount, uint32_t timeout_us);

/* Visits the files of the last index that arrived, in this run or an earlier one, and the cached files that no index
 * verified, sorted by path. It reads the cache's folder, but never waits for the network: see rm_refresh_repository.
 * Fails: RM_ERR_STALE if the mount is not a repository.
 * Thread: any. */
RM_API rm_result rm_list_repository(rm_manager *rm, rm_mount mount,
                                    bool (*visit)(const rm_repository_file *file, void *user), void *user);

/* Deletes the downloads in a cache's folder, of every repository, and no other file; the small record of a signed
 * site's newest index stays. It is safe while the cache is in use. A folder that doesn't exist counts as empty.
 * freed_bytes may be NULL.
 * Fails: RM_ERR_IO.
 * Thread: any. */
RM_API rm_result rm_empty_download_cache(const char *cache_dir, uint64_t *freed_bytes);

#ifdef __cplusplus
}
#endif
#endif
