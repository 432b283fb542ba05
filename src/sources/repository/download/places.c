/* Building and checking the URLs of a download's places. */
#include "sources/repository/download/places.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

/* ---- Routes ---- */

static const rmi_route by_name[] = {RMI_ROUTE_NAME, RMI_ROUTE_END};
static const rmi_route by_hash[] = {RMI_ROUTE_HASH, RMI_ROUTE_END};
/* A mirror may have been copied without the folder of immutable copies. */
static const rmi_route by_hash_then_name[] = {RMI_ROUTE_HASH, RMI_ROUTE_NAME, RMI_ROUTE_END};
/* Many CDNs ignore "no-cache" but not a query, and a few servers refuse a query. If it is the index that is out of
 * date, the version that it lists may still be there under its hash. */
static const rmi_route around_caches[] = {RMI_ROUTE_NAME_AND_QUERY, RMI_ROUTE_NAME, RMI_ROUTE_HASH, RMI_ROUTE_END};

static const rmi_route *routes_to_site(const rmi_download_desc *desc)
{
    if (desc->first_try == RM_ERR_CORRUPT)
        return around_caches;
    if (!desc->prefer_by_hash)
        return by_name;
    return desc->first_try == RM_OK ? by_hash_then_name : by_hash;
}

void rmi_place_next_route(rmi_place *place, rm_result result)
{
    /* If the server took the query, then the same name without it has nothing better to give. */
    place->route += *place->route == RMI_ROUTE_NAME_AND_QUERY && result == RM_ERR_CORRUPT ? 2 : 1;
    place->given_up = *place->route == RMI_ROUTE_END;
}

/* ---- The list ---- */

/* Servers often label a gzip file with "Content-Encoding: gzip", though it is the compressed file that is wanted. */
static bool is_gzip_name(const char *name)
{
    return rmi_ends_with(name, ".gz") || rmi_ends_with(name, ".tgz") || rmi_ends_with(name, ".svgz");
}

static bool add_place(rmi_download *download, const char *base, rmi_place place)
{
    const rm_allocator *allocator = &download->downloader->allocator;
    place.keep_coding = is_gzip_name(download->name);
    place.completed_before = download->downloader->completed;
    place.base = rmi_copy_string(allocator, base);
    if (place.base && RMI_PUSH(allocator, &download->places, place))
        return true;
    rmi_free_string(allocator, place.base);
    return false;
}

bool rmi_places_add(rmi_download *download, const char *urls)
{
    const char *url;
    size_t length;
    while (download->places.count < RMI_MAX_OWN_URLS && rmi_next_item(&urls, ";", &url, &length)) {
        char base[RMI_SITE_SIZE];
        (void)rmi_copy_printable(base, sizeof base, url, length); /* rmi_place_url explains an empty one */
        if (!add_place(download, base, (rmi_place){.own = true, .route = by_name}))
            return false;
    }
    const rmi_downloader *downloader = download->downloader;
    for (size_t i = 0; i < downloader->sites.count && !download->desc.only_urls; i++) {
        rmi_place place = {.site = (downloader->preferred + i) % downloader->sites.count,
                           .route = routes_to_site(&download->desc)};
        if (!add_place(download, downloader->sites.items[place.site], place))
            return false;
    }
    return true;
}

void rmi_places_free(rmi_download *download)
{
    const rm_allocator *allocator = &download->downloader->allocator;
    for (size_t i = 0; i < download->places.count; i++)
        rmi_free_string(allocator, download->places.items[i].base);
    RMI_ARRAY_FREE(allocator, &download->places);
}

rmi_place *rmi_places_next(const rmi_download *download)
{
    rmi_place *next = NULL;
    for (size_t i = 0; i < download->places.count; i++) {
        rmi_place *place = &download->places.items[i];
        if (!place->given_up && (!next || place->not_before_us < next->not_before_us))
            next = place;
    }
    return next;
}

rm_result rmi_places_fail(const rmi_download *download)
{
    char message[RMI_MESSAGE_SIZE / 2] = "";
    rmi_text text = rmi_text_fixed(message, sizeof message);
    rm_result result = RM_ERR_NOT_FOUND;
    for (size_t i = 0; i < download->places.count; i++) {
        const rmi_place *place = &download->places.items[i];
        if (result == RM_ERR_NOT_FOUND)
            result = place->result;
        rmi_text_printf(&text, "%s%s", i > 0 ? "; " : "", place->reason);
    }
    return rm_fail(result, "could not download %s", message);
}

/* ---- URLs ---- */

static void write_url(const rmi_download *download, const rmi_place *place, char out[RMI_URL_SIZE])
{
    rmi_text url = rmi_text_fixed(out, RMI_URL_SIZE);
    rmi_text_printf(&url, "%s", place->base);
    if (rmi_ends_with(place->base, "/"))
        rmi_url_append_name(&url, *place->route == RMI_ROUTE_HASH ? download->by_hash_path : download->name);
    if (*place->route == RMI_ROUTE_NAME_AND_QUERY)
        rmi_text_printf(&url, "?sha256=%s", download->record.sha256);
}

void rmi_place_note_failure(const rmi_download *download, rmi_place *place, rm_result result)
{
    /* Report wrong bytes on one route in preference to a missing file on the next. */
    if (place->result == RM_ERR_CORRUPT && result == RM_ERR_NOT_FOUND)
        return;
    char url[RMI_URL_SIZE];
    write_url(download, place, url);
    if (!place->own)
        url[strcspn(url, "?")] = '\0';
    place->result = result == RM_ERR_ARGUMENT ? RM_ERR_NETWORK : result;
    (void)snprintf(place->reason, sizeof place->reason, "%.290s: %s", url, rm_last_message());
}

rm_result rmi_check_scheme(const rmi_downloader *downloader, const rmi_url *url)
{
    if (url->secure || downloader->allow_http || rmi_url_is_loopback(url))
        return RM_OK;
    return rm_fail(RM_ERR_ARGUMENT,
                   "plain http to %s is refused, since anyone on the way could replace the files; use https, or set "
                   "allow_http (--allow-http)",
                   url->host);
}

rm_result rmi_check_redirect(const rmi_downloader *downloader, const rmi_url *url)
{
    if (!rmi_url_allowed(url, downloader->redirect_hosts))
        return rm_fail(RM_ERR_NETWORK, "it redirects to %s:%s, which is not among the repository's allowed_hosts",
                       url->host, url->port);
    return rmi_check_scheme(downloader, url);
}

/* Such a URL may come from a stranger, and the rest of a site's host may hold strangers' uploads. */
static rm_result check_own_url(const rmi_downloader *downloader, const rmi_url *url)
{
    bool allowed = rmi_url_allowed(url, downloader->allowed_hosts);
    for (size_t i = 0; i < downloader->sites.count && !allowed; i++)
        allowed = rmi_url_in_folder(url, downloader->sites.items[i]);
    if (!allowed)
        return rm_fail(RM_ERR_NETWORK,
                       "it is outside the repository's folder, and %s:%s is not among its allowed_hosts", url->host,
                       url->port);
    return rmi_check_scheme(downloader, url);
}

rm_result rmi_place_url(const rmi_download *download, const rmi_place *place, rmi_url *url)
{
    if (!place->base[0])
        return rm_fail(RM_ERR_NETWORK, "a URL is too long, or has a control character");
    char text[RMI_URL_SIZE];
    write_url(download, place, text);
    rm_result result = rmi_url_parse(url, text, NULL);
    return result == RM_OK && place->own ? check_own_url(download->downloader, url) : result;
}
