/* Host names: plain http is refused before any DNS look-up, and a slow look-up delays nothing.
 * This program has its own getaddrinfo, which libcurl calls. Every name resolves to 127.0.0.1, and nothing is sent to a
 * real DNS server or to another machine. */
#include "site.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <netdb.h>

static test_gate resolver; /* its arrivals are the look-ups */
static size_t cleanups;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier, cert-dcl37-c,
 * cert-dcl51-cpp): the C library and the linker chose these names. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **found)
{
    (void)hints;
    static _Thread_local struct addrinfo answer;
    static _Thread_local struct sockaddr_in address;
    if (!gate_pass(&resolver) || strstr(name, "slow"))
        return EAI_NONAME;
    address = (struct sockaddr_in){.sin_family = AF_INET,
                                   .sin_port = htons((uint16_t)strtol(service, NULL, 10)),
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    answer = (struct addrinfo){
        .ai_family = AF_INET, .ai_socktype = SOCK_STREAM, .ai_addrlen = sizeof address, .ai_addr = (void *)&address};
    *found = &answer;
    return 0;
}

void freeaddrinfo(struct addrinfo *list)
{
    (void)list;
}

void __real_curl_global_cleanup(void);
void __wrap_curl_global_cleanup(void);
void __wrap_curl_global_cleanup(void)
{
    cleanups++;
    __real_curl_global_cleanup();
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier, cert-dcl37-c,
 * cert-dcl51-cpp) */

static void require_own_resolver(void)
{
    const curl_version_info_data *curl = curl_version_info(CURLVERSION_NOW);
    if (curl->ares || !(curl->features & CURL_VERSION_ASYNCHDNS))
        skip_because("this libcurl does not call getaddrinfo on a thread");
}

static const char *url_with_host(site *s, const web_server *server, const char *host)
{
    return site_format(s, "http://%s%s/", host, strchr(web_server_host(server), ':'));
}

/* The mounts are offline, so none of these addresses is contacted. */
static void a_site_or_mirror_on_plain_http_needs_allow_http_unless_it_is_on_this_machine(void **state)
{
    site *s = *state;
    const char *elsewhere[] = {"maps.invalid", "127.0.0.1.invalid", "localhost.invalid", "192.0.2.1", "[2001:db8::1]"};
    const char *here[] = {"localhost", "LOCALHOST:8080", "game.localhost", "127.0.0.2", "127.1", "[::1]"};
    rm_repository_desc desc = {.cache_dir = s->desc.cache_dir, .offline = true};
    for (size_t i = 0; i < 2 * sizeof elsewhere / sizeof elsewhere[0]; i++) {
        const char *url = site_format(s, "http://%s/", elsewhere[i / 2]);
        desc.url = i % 2 ? "https://maps.invalid/" : url;
        desc.mirrors = i % 2 ? url : NULL;
        desc.allow_http = false;
        assert_int_equal(rm_mount_repository(s->f->rm, &desc).bits, 0);
        assert_result(rm_last_result(), RM_ERR_ARGUMENT);
        assert_contains(rm_last_message(), "allow_http");
        desc.allow_http = true;
        assert_int_not_equal(rm_mount_repository(s->f->rm, &desc).bits, 0);
    }
    for (size_t i = 0; i < sizeof here / sizeof here[0]; i++) {
        desc = (rm_repository_desc){
            .url = site_format(s, "http://%s/", here[i]), .cache_dir = desc.cache_dir, .offline = true};
        assert_int_not_equal(rm_mount_repository(s->f->rm, &desc).bits, 0);
    }
    assert_int_equal(gate_arrivals(&resolver), 0);
}

static void an_own_url_or_a_redirect_on_plain_http_is_refused_before_a_look_up(void **state)
{
    require_own_resolver();
    site *s = *state;
    const char *elsewhere = url_with_host(s, s->other, "maps.invalid");
    const char *with_url = site_format(s, "a.txt(%s)", elsewhere);
    scratch_write_text(s->disk, "other/a.txt", "a");
    web_server_break(s->server, (web_fault){"moved", WEB_REDIRECT, .text = site_format(s, "%sa.txt", elsewhere)});
    s->desc.allowed_hosts = "maps.invalid";
    size_t lookups = gate_arrivals(&resolver);
    site_run(s);
    assert_load_fails(s, with_url, RM_ERR_NETWORK, "allow_http");
    assert_load_fails(s, "moved", RM_ERR_NETWORK, "allow_http");
    assert_int_equal(gate_arrivals(&resolver), lookups);
    assert_int_equal(web_server_count(s->other, "GET"), 0);

    s->desc.allow_http = true;
    site_run(s);
    assert_loads(s, with_url, "a");
    assert_loads(s, "moved", "a");
    assert_true(gate_arrivals(&resolver) > lookups);
}

static void unmounting_neither_waits_for_a_look_up_nor_cleans_libcurl_up_under_it(void **state)
{
    require_own_resolver();
    site *s = *state;
    size_t before = cleanups, lookups = gate_arrivals(&resolver), threads = count_entries("/proc/self/task");
    s->desc.allow_http = true;
    s->desc.url = url_with_host(s, s->server, "slow.invalid");
    gate_close(&resolver);
    site_run(s);
    UPDATE_UNTIL(s->f->rm, gate_arrivals(&resolver) > lookups);
    fixture_restart(s->f, NULL, NULL);
    assert_true(count_entries("/proc/self/task") > threads);
    assert_int_equal(cleanups, before);
    gate_open(&resolver);
    WAIT_UNTIL(count_entries("/proc/self/task") <= threads);

    s->desc.url = url_with_host(s, s->server, "maps.invalid");
    site_run(s);
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    fixture_restart(s->f, NULL, NULL);
    assert_int_equal(cleanups, before + 1);
}

int main(void)
{
    gate_init(&resolver);
    gate_open(&resolver);
    const struct CMUnitTest tests[] = {
        WITH_SITE(a_site_or_mirror_on_plain_http_needs_allow_http_unless_it_is_on_this_machine),
        WITH_SITE(unmounting_neither_waits_for_a_look_up_nor_cleans_libcurl_up_under_it),
        WITH_SITE(an_own_url_or_a_redirect_on_plain_http_is_refused_before_a_look_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
