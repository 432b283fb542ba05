/* The manual proxy of Windows' network settings, from the registry. */
#include "base/os/win32/win32.h"

#include "base/os/network.h"

#include <string.h>

#define PROXY_SETTINGS "Software\\Microsoft\\Windows\\CurrentVersion\\Internet Settings"
#define PROXY_SEPARATORS "; "

static bool read_proxy_setting(const char *name, DWORD type, void *out, DWORD size)
{
    return RegGetValueA(HKEY_CURRENT_USER, PROXY_SETTINGS, name, type, NULL, out, &size) == ERROR_SUCCESS;
}

/* '*' stands for any text. */
static bool host_matches(const char *host, const char *pattern, size_t length)
{
    const char *end = pattern + length, *after_star = NULL, *retry = NULL;
    while (*host) {
        if (pattern < end && *pattern == '*') {
            after_star = ++pattern;
            retry = host;
        } else if (pattern < end && rmi_lower(*pattern) == rmi_lower(*host)) {
            pattern++;
            host++;
        } else if (after_star) {
            pattern = after_star;
            host = ++retry;
        } else {
            return false;
        }
    }
    return strspn(pattern, "*") >= (size_t)(end - pattern);
}

/* "<local>" stands for names with no dot. This machine is an exception unless the list has "<-loopback>". */
static bool bypasses_proxy(const char *host, bool loopback)
{
    char exceptions[8192];
    if (!read_proxy_setting("ProxyOverride", RRF_RT_REG_SZ, exceptions, sizeof exceptions))
        return loopback;
    if (loopback && !strstr(exceptions, "<-loopback>"))
        return true;
    const char *list = exceptions, *item;
    for (size_t length; rmi_next_item(&list, PROXY_SEPARATORS, &item, &length);) {
        if (rmi_starts_with(item, "<local>") ? !strpbrk(host, ".:") : host_matches(host, item, length))
            return true;
    }
    return false;
}

/* The setting is "host:port" for all schemes, or a list such as "http=a:80;https=b:80". */
static bool pick_proxy(const char *list, const char *scheme, char out[RMI_PROXY_SIZE])
{
    const char *item;
    for (size_t length; rmi_next_item(&list, PROXY_SEPARATORS, &item, &length);) {
        size_t skipped = rmi_starts_with(item, scheme) ? strlen(scheme) : 0;
        if (skipped < length && !memchr(item + skipped, '=', length - skipped))
            return snprintf(out, RMI_PROXY_SIZE, "%.*s", (int)(length - skipped), item + skipped) < RMI_PROXY_SIZE;
    }
    return false;
}

bool rmi_system_proxy(const char *host, bool secure, bool loopback, char out[RMI_PROXY_SIZE])
{
    if (GetEnvironmentVariableA(secure ? "https_proxy" : "http_proxy", NULL, 0) ||
        GetEnvironmentVariableA("all_proxy", NULL, 0))
        return false;
    DWORD enabled = 0;
    char servers[4 * RMI_PROXY_SIZE];
    return read_proxy_setting("ProxyEnable", RRF_RT_REG_DWORD, &enabled, sizeof enabled) && enabled &&
           read_proxy_setting("ProxyServer", RRF_RT_REG_SZ, servers, sizeof servers) &&
           !bypasses_proxy(host, loopback) && pick_proxy(servers, secure ? "https=" : "http=", out);
}
