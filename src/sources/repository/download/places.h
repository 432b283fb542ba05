/* The places that a download may ask: their order, their URLs, and whether those URLs are allowed. */
#ifndef RMI_SOURCES_PLACES_H
#define RMI_SOURCES_PLACES_H

#include "sources/repository/download/state.h"

#define RMI_MAX_OWN_URLS 8 /* any further ones in a name's list are ignored */

/* Adds the name's own URLs, and then the sites. False without memory. */
bool rmi_places_add(rmi_download *download, const char *urls);
void rmi_places_free(rmi_download *download);
/* The first of those that can be asked soonest. NULL if all have been given up. */
rmi_place *rmi_places_next(const rmi_download *download);
/* Fails with each place's reason. The result is RM_ERR_NOT_FOUND only if every place said so. */
rm_result rmi_places_fail(const rmi_download *download);

/* The URL to request from a place, by its current route. Fails if that is malformed or not allowed. */
rm_result rmi_place_url(const rmi_download *download, const rmi_place *place, rmi_url *url);
/* Records the last error as the reason why a place failed. */
void rmi_place_note_failure(const rmi_download *download, rmi_place *place, rm_result result);
/* Moves on to the next route, after the current one failed with this result. If there is none, gives the place up. */
void rmi_place_next_route(rmi_place *place, rm_result result);

/* Fails if a redirect may not lead to this URL. */
rm_result rmi_check_redirect(const rmi_downloader *downloader, const rmi_url *url);
/* RM_ERR_ARGUMENT for plain http to another machine, unless the host has allowed that. */
rm_result rmi_check_scheme(const rmi_downloader *downloader, const rmi_url *url);

#endif
