/* URLs, and the hosts that they may lead to. libcurl parses them, so what is checked here is what it connects to. */
#ifndef RMI_SOURCES_URL_H
#define RMI_SOURCES_URL_H

#include "base/text.h"

#define RMI_URL_SIZE 8192 /* the NUL included */

typedef struct rmi_url {
    char text[RMI_URL_SIZE]; /* absolute, and normalised */
    char host[256];
    char port[8];
    bool secure;
} rmi_url;

/* text may be relative to base, unless that is NULL. RM_ERR_ARGUMENT unless it is http or https, with no user name. */
rm_result rmi_url_parse(rmi_url *url, const char *text, const char *base);
/* Appends a file's name as a URL's path: everything is escaped but letters, digits, "-._~" and '/'. */
void rmi_url_append_name(rmi_text *text, const char *name);
/* hosts is a list like rm_repository_desc's allowed_hosts. */
bool rmi_url_allowed(const rmi_url *url, const char *hosts);
/* RM_ERR_ARGUMENT if such a list has an item that could never match, such as a URL. */
rm_result rmi_hosts_check(const char *hosts);

#endif
