/* URLs, and the rules for where they may lead. libcurl parses them, so the host that is checked here is the one that
 * it connects to. */
#ifndef RMI_SOURCES_URL_H
#define RMI_SOURCES_URL_H

#include "base/text.h"

#define RMI_URL_SIZE 8192 /* the NUL included */

typedef struct rmi_url {
    char text[RMI_URL_SIZE]; /* absolute and normalised */
    char host[256];
    char port[8];
    bool secure; /* https */
} rmi_url;

/* text may be relative to base, unless base is NULL. RM_ERR_ARGUMENT unless the URL is http or https and has no user
 * name. */
rm_result rmi_url_parse(rmi_url *url, const char *text, const char *base);
/* Appends a file's name as a URL's path. Everything is escaped but letters, digits, "-._~" and '/'. */
void rmi_url_append_name(rmi_text *text, const char *name);

/* Whether the host is this machine. It is decided from the text alone, with no DNS look-up. */
bool rmi_url_is_loopback(const rmi_url *url);
/* Whether the URL lies under a folder, which is a normalised URL that ends in '/'. The https form of an http folder
 * counts too. */
bool rmi_url_in_folder(const rmi_url *url, const char *folder);
/* Whether a list like rm_repository_desc.allowed_hosts has the URL's host. */
bool rmi_url_allowed(const rmi_url *url, const char *hosts);
/* RM_ERR_ARGUMENT if such a list has an item that could never match, such as a whole URL. */
rm_result rmi_hosts_check(const char *hosts);

/* Copies a text that will go into a request. If it is too long or has a control character, which could inject a
 * header, this leaves out empty and returns false. */
bool rmi_copy_printable(char *out, size_t capacity, const char *text, size_t length);

#endif
