/* Downloads with Windows' own certificates and proxy. It changes those settings, so it runs only in the Wine prefix
 * that tests/run windows makes. openssl makes the keys, and is the TLS server. */
#include "sockets.h"

#include "site.h"

#include <fcntl.h>
#include <wincrypt.h>

#define PATH(name) scratch_path(s->disk, name)
#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})
#define NEW_KEY "-nodes", "-days", "2", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"

static intptr_t tls_server;
static PCCERT_CONTEXT installed_authority;

static intptr_t start_openssl(site *s, const char *folder, const char **words)
{
    int log = open(PATH("openssl.log"), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    intptr_t process = process_start(words, PATH(folder), log, log);
    close(log);
    return process;
}

static void run_openssl(site *s, const char **words)
{
    if (process_wait(start_openssl(s, ".", words)) != 0)
        fail_msg("openssl said: %s", slurp_file(PATH("openssl.log"), NULL));
}

/* Writes NAME.pem and NAME.key, and returns the path of the first. */
static const char *make_authority(site *s, const char *name)
{
    scratch_write_text(s->disk, "empty.cnf", "");
    const char *pem = site_format(s, "%s.pem", name);
    run_openssl(s, WORDS(OPENSSL, "req", "-config", "empty.cnf", "-x509", NEW_KEY, "-subj",
                         site_format(s, "/CN=%s", name), "-keyout", site_format(s, "%s.key", name), "-out", pem,
                         "-addext", "basicConstraints=critical,CA:true"));
    return PATH(pem);
}

static int port_in_log(site *s)
{
    char *log = slurp_file(PATH("openssl.log"), NULL);
    const char *line = strstr(log, "ACCEPT 127.0.0.1:");
    int port = line && strchr(line, '\n') ? (int)strtol(strchr(line, ':') + 1, NULL, 10) : 0;
    free(log);
    return port;
}

/* The server sends a file as the whole response. */
static void add_head(site *s, const char *name)
{
    char *body = slurp_file(PATH(name), NULL);
    scratch_write_text(s->disk, name,
                       site_format(s, "HTTP/1.0 200 OK\r\nContent-Length: %zu\r\n\r\n%s", strlen(body), body));
    free(body);
}

/* With a certificate that ours.pem signs. Returns the path of that. */
static const char *start_tls_site(site *s, const char *valid_for)
{
    site_publish(s, "a.txt", "secure");
    add_head(s, "www/a.txt");
    add_head(s, "www/" INDEX);
    const char *authority = make_authority(s, "ours");
    run_openssl(s, WORDS(OPENSSL, "req", "-config", "empty.cnf", "-x509", NEW_KEY, "-subj", "/CN=site", "-keyout",
                         "site.key", "-out", "site.pem", "-CA", "ours.pem", "-CAkey", "ours.key", "-addext",
                         site_format(s, "subjectAltName=IP:%s", valid_for)));
    tls_server = start_openssl(s, "www",
                               WORDS(OPENSSL, "s_server", "-HTTP", "-http_server_binmode", "-accept", "127.0.0.1:0",
                                     "-cert", "../site.pem", "-key", "../site.key"));
    WAIT_UNTIL(port_in_log(s) != 0);
    s->desc.url = site_format(s, "https://127.0.0.1:%d", port_in_log(s));
    return authority;
}

static void install_authority(const char *path)
{
    char *pem = slurp_file(path, NULL);
    BYTE der[2048];
    DWORD size = sizeof der;
    assert_true(CryptStringToBinaryA(pem, 0, CRYPT_STRING_BASE64HEADER, der, &size, NULL, NULL));
    free(pem);
    HCERTSTORE store = CertOpenStore(CERT_STORE_PROV_SYSTEM_W, 0, 0, CERT_SYSTEM_STORE_LOCAL_MACHINE, L"Root");
    assert_true(CertAddEncodedCertificateToStore(store, X509_ASN_ENCODING, der, size, CERT_STORE_ADD_NEW,
                                                 &installed_authority));
    assert_true(CertControlStore(store, 0, CERT_STORE_CTRL_COMMIT, NULL));
    CertCloseStore(store, 0);
}

static void set_setting(const char *name, DWORD type, const void *value, size_t size)
{
    const char *key = "Software\\Microsoft\\Windows\\CurrentVersion\\Internet Settings";
    assert_int_equal(RegSetKeyValueA(HKEY_CURRENT_USER, key, name, type, value, (DWORD)size), ERROR_SUCCESS);
}

static void set_system_proxy(DWORD enabled, const char *servers, const char *exceptions)
{
    set_setting("ProxyEnable", REG_DWORD, &enabled, sizeof enabled);
    set_setting("ProxyServer", REG_SZ, servers, strlen(servers) + 1);
    set_setting("ProxyOverride", REG_SZ, exceptions, strlen(exceptions) + 1);
}

static int teardown(void **state)
{
    if (tls_server) {
        TerminateProcess((HANDLE)tls_server, 0);
        process_wait(tls_server);
    }
    if (installed_authority)
        CertDeleteCertificateFromStore(installed_authority);
    tls_server = 0;
    installed_authority = NULL;
    set_system_proxy(false, "", "");
    return site_teardown(state);
}

static void assert_refused(site *s)
{
    site_run(s);
    assert_load_fails(s, "a.txt", RM_ERR_NETWORK, "certificate");
}

static void assert_trusted(site *s)
{
    site_run(s);
    assert_loads(s, "a.txt", "secure");
}

static void a_site_is_trusted_only_once_its_authority_is_in_the_system_s_store(void **state)
{
    site *s = *state;
    const char *authority = start_tls_site(s, "127.0.0.1");
    assert_refused(s);
    install_authority(authority);
    assert_trusted(s);
}

static void a_trusted_certificate_for_another_host_is_refused(void **state)
{
    site *s = *state;
    const char *authority = start_tls_site(s, "127.0.0.2");
    install_authority(authority);
    assert_refused(s);
    s->desc.ca_file = authority;
    assert_refused(s);
}

/* Nor does this authority publish what it has revoked, which Schannel would insist on. */
static void a_ca_file_is_trusted_whatever_its_name(void **state)
{
    site *s = *state;
    const char *authority = start_tls_site(s, "127.0.0.1");
    s->desc.ca_file = PATH("größe 壊.pem");
    assert_int_equal(rename(authority, s->desc.ca_file), 0);
    assert_trusted(s);
}

static void a_ca_file_takes_the_place_of_the_system_s_store(void **state)
{
    site *s = *state;
    install_authority(start_tls_site(s, "127.0.0.1"));
    s->desc.ca_file = make_authority(s, "stranger");
    assert_refused(s);
}

static bool goes_through_proxy(site *s)
{
    size_t before = web_server_count(s->other, "GET http://");
    site_run(s);
    rm_result result = rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER);
    bool proxied = web_server_count(s->other, "GET http://") > before;
    assert_result(result, proxied ? RM_ERR_NETWORK : RM_OK); /* this proxy has nothing */
    return proxied;
}

static void the_system_s_proxy_is_used_unless_the_game_or_the_environment_names_one(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    const char *proxy = web_server_host(s->other), *all = "<-loopback>";
    const struct {
        const char *servers, *exceptions;
        bool enabled, proxied;
    } cases[] = {
        {proxy, all, false, false},
        {proxy, "", true, false},
        {proxy, "<-loopback>;127.*.1", true, false},
        {proxy, "<local>;<-loopback>;127.*.2", true, true},
        {site_format(s, "https=%s", proxy), all, true, false},
        {site_format(s, "https=%s;http=%s", web_server_host(s->server), proxy), all, true, true},
        {proxy, all, true, true},
    };
    s->desc.proxy = NULL;
    assert_int_equal(unsetenv("http_proxy") | unsetenv("all_proxy") | unsetenv("no_proxy"), 0);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        set_system_proxy(cases[i].enabled, cases[i].servers, cases[i].exceptions);
        assert_int_equal(goes_through_proxy(s), cases[i].proxied);
    }
    s->desc.proxy = "";
    assert_false(goes_through_proxy(s));
    s->desc.proxy = NULL;
    set_system_proxy(true, web_server_host(s->server), all);
    assert_int_equal(setenv("http_proxy", proxy, 1), 0);
    assert_true(goes_through_proxy(s));
    assert_int_equal(unsetenv("http_proxy"), 0);
}

#define WITH_SETTINGS(test) WORKERS_CASE(test, 1, site_setup, teardown)

int main(void)
{
    if (!getenv("RESMGR_THROWAWAY_WINE")) {
        puts("Left out, since this changes the system's settings: use tests/run windows");
        return 0;
    }
    const struct CMUnitTest tests[] = {
        WITH_SETTINGS(a_site_is_trusted_only_once_its_authority_is_in_the_system_s_store),
        WITH_SETTINGS(a_trusted_certificate_for_another_host_is_refused),
        WITH_SETTINGS(a_ca_file_is_trusted_whatever_its_name),
        WITH_SETTINGS(a_ca_file_takes_the_place_of_the_system_s_store),
        WITH_SETTINGS(the_system_s_proxy_is_used_unless_the_game_or_the_environment_names_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
