/* A published site behind a real web server, which each test starts on loopback and stops: over http and https. */
#include "site.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): not every system's headers have it */

static struct {
    pid_t process;
    int port, reservation;
} nginx;

static pid_t spawn(const char **argv, const char *log)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_APPEND, 0600);
    pid_t process;
    int error = posix_spawn(&process, argv[0], &actions, NULL, (char **)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    assert_int_equal(error, 0);
    return process;
}

/* Writes NAME.pem and NAME.key, and returns the path of the first. */
static const char *make_certificate(site *s, const char *name, const char *valid_for)
{
    const char *pem = scratch_path(s->disk, site_format(s, "%s.pem", name));
    const char *key = scratch_path(s->disk, site_format(s, "%s.key", name));
    /* clang-format off */
    const char *argv[] = {OPENSSL, "req", "-x509", "-nodes", "-days", "2", "-subj", site_format(s, "/CN=%s", name),
                          "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-keyout", key, "-out", pem,
                          "-addext", site_format(s, "subjectAltName=%s", valid_for), NULL};
    /* clang-format on */
    int status;
    assert_true(waitpid(spawn(argv, scratch_path(s->disk, "openssl.log")), &status, 0) > 0);
    assert_int_equal(status, 0);
    return pem;
}

static bool nginx_listens(const char *log)
{
    if (waitpid(nginx.process, NULL, WNOHANG) != 0) {
        nginx.process = 0;
        fail_msg("nginx has ended: %s", slurp_file(log, NULL));
    }
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)nginx.port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    bool listens = connect(probe, (struct sockaddr *)&address, sizeof address) == 0;
    close(probe);
    return listens;
}

/* The port stays reserved beside nginx's own socket, so that nothing else answers there, before or after. */
static void start_nginx(site *s, bool secure, const char *directives)
{
    nginx.port = 0;
    nginx.reservation = reserve_port(&nginx.port);
    scratch_write_text(s->disk, "nginx.conf",
                       site_format(s,
                                   "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
                                   "http {\n"
                                   "  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;\n"
                                   "  uwsgi_temp_path tmp; scgi_temp_path tmp; access_log access.log;\n"
                                   "  gzip on; gzip_types text/plain; gzip_min_length 1;\n"
                                   "  server { listen 127.0.0.1:%d %s; root www; %s %s }\n"
                                   "}\n",
                                   nginx.port, secure ? "ssl http2" : "",
                                   secure ? "ssl_certificate site.pem; ssl_certificate_key site.key;" : "",
                                   directives));
    const char *log = scratch_path(s->disk, "nginx.log");
    nginx.process =
        spawn((const char *[]){NGINX, "-p", scratch_root(s->disk), "-c", "nginx.conf", "-e", log, NULL}, log);
    WAIT_UNTIL(nginx_listens(log));
    s->desc.url = site_format(s, "%s://127.0.0.1:%d", secure ? "https" : "http", nginx.port);
}

static void stop_nginx(void)
{
    if (nginx.process > 0 && kill(nginx.process, SIGKILL) == 0)
        waitpid(nginx.process, NULL, 0);
    nginx.process = 0;
}

static int setup(void **state)
{
    site_setup(state);
    ((site *)*state)->by_hash = true;
    return 0;
}

static int teardown(void **state)
{
    stop_nginx();
    close(nginx.reservation);
    return site_teardown(state);
}

static void assert_map_loads(site *s)
{
    rm_manager *rm = s->f->rm;
    rm_handle map = fixture_hold(s->f, rm_acquire(rm, rm_register_manifest(rm), "ann/maps/pit-1.2.level.xml"));
    assert_string_equal(rm_message(rm, map), "");
    const rm_manifest *pit = rm_get(rm, map);
    assert_memory_equal(((const rm_bytes *)rm_get(rm, rm_manifest_handle(pit, "floor")))->data, "stone", 5);
    const rm_manifest *tune = rm_get(rm, rm_manifest_handle(pit, "tune"));
    assert_memory_equal(((const rm_bytes *)rm_get(rm, rm_manifest_handle(tune, "notes")))->data, "la la", 5);
}

static void a_map_and_all_that_it_needs_load_from_nginx_and_again_without_it(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "source/pit.xml",
                       "<Resource author='Ann' category='maps' name='pit' version='1.2' type='level'><Files>"
                       "<File id='floor' type='blob' src='./floor #1.bin'/>"
                       "<ResourceRef id='tune' author='Bob' category='' name='hum' version='1' type='song'/>"
                       "</Files></Resource>");
    scratch_write_text(s->disk, "source/floor #1.bin", "stone");
    scratch_write_text(s->disk, "source/Bob/hum-1.song.xml",
                       "<Resource author='Bob' category='' name='hum' version='1' type='song'>"
                       "<Files><File id='notes' type='blob' src='./Hum.bin'/></Files></Resource>");
    site_publish(s, "Bob/hum.bin", "la la");
    start_nginx(s, false, "");
    site_run(s);
    assert_map_loads(s);
    assert_string_equal(site_cached_names(s),
                        "Ann/maps/floor #1.bin Ann/maps/pit-1.2.level.xml Bob/hum-1.song.xml Bob/hum.bin");
    stop_nginx();
    site_run(s);
    assert_map_loads(s);
}

static bool nginx_logged(site *s, const char *part)
{
    char *log = slurp_file(scratch_path(s->disk, "access.log"), NULL);
    bool found = strstr(log, part) != NULL;
    free(log);
    return found;
}

static void nginx_s_etags_tell_an_unchanged_index_from_one_of_the_same_size_and_second(void **state)
{
    site *s = *state;
    start_nginx(s, false, "");
    const char *versions[] = {"one", "two", "six", "six"};
    for (size_t i = 0; i < 4; i++) {
        site_publish(s, "a.txt", versions[i]);
        site_run(s);
        assert_loads(s, "a.txt", versions[i]);
    }
    WAIT_UNTIL(nginx_logged(s, INDEX " HTTP/1.1\" 304"));
}

static void https_needs_a_trusted_certificate_for_the_host(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "secure");
    const char *trusted = make_certificate(s, "site", "IP:127.0.0.1");
    start_nginx(s, true, "");
    site_run(s);
    assert_load_fails(s, "a.txt", RM_ERR_NETWORK, "certificate");
    s->desc.ca_file = make_certificate(s, "stranger", "IP:127.0.0.1");
    site_run(s);
    assert_load_fails(s, "a.txt", RM_ERR_NETWORK, "certificate");
    assert_false(nginx_logged(s, "GET"));
    s->desc.ca_file = trusted;
    site_run(s);
    assert_loads(s, "a.txt", "secure");
}

static void a_trusted_certificate_for_another_host_is_refused(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "secure");
    s->desc.ca_file = make_certificate(s, "site", "IP:127.0.0.2");
    start_nginx(s, true, "");
    site_run(s);
    assert_load_fails(s, "a.txt", RM_ERR_NETWORK, "certificate");
}

static void https_is_never_redirected_to_http(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "secure");
    s->desc.ca_file = make_certificate(s, "site", "IP:127.0.0.1");
    s->desc.allowed_hosts = "127.0.0.1";
    start_nginx(s, true,
                site_format(s, "location /resmgr-by-hash/ { return 302 %s/a.txt; }", web_server_url(s->server)));
    site_run(s);
    assert_load_fails(s, "a.txt", RM_ERR_NETWORK, "from https to http");
    assert_int_equal(web_server_count(s->server, "GET"), 0);
}

/* On HTTP/2's one connection, a large file starves the others, and a retry reuses the connection that has stalled. */
static void a_server_that_offers_http_2_is_asked_over_http_1_1(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "secure");
    s->desc.ca_file = make_certificate(s, "site", "IP:127.0.0.1");
    start_nginx(s, true, "");
    site_run(s);
    assert_loads(s, "a.txt", "secure");
    WAIT_UNTIL(nginx_logged(s, ".bin HTTP/"));
    assert_false(nginx_logged(s, "HTTP/2"));
}

/* SIGPIPE has its default action here, which would end the test. */
static void a_tls_connection_that_dies_fails_only_its_download(void **state)
{
    site *s = *state;
    assert_true(signal(SIGPIPE, SIG_DFL) != SIG_ERR);
    site_publish(s, "small.txt", "small");
    site_publish(s, "large.txt", site_long_text(s, 1000000, 1));
    s->desc.ca_file = make_certificate(s, "site", "IP:127.0.0.1");
    start_nginx(s, true, "limit_rate_after 50k; limit_rate 2k;");
    site_run(s);
    rm_manager *rm = s->f->rm;
    rm_handle large = rm_acquire_async(rm, s->blob, "large.txt");
    UPDATE_UNTIL(rm, site_cache_bytes(s, ".rmpart") > 30000);
    assert_loads(s, "small.txt", "small"); /* leaves an idle connection beside the busy one */
    stop_nginx();
    assert_result(rm_wait(rm, large, RM_FOREVER), RM_ERR_NETWORK);
    assert_ok(rm_release(rm, large));
}

#define WITH_NGINX(test) WORKERS_CASE(test, 0, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        EACH_WORKERS_CASE(a_map_and_all_that_it_needs_load_from_nginx_and_again_without_it, setup, teardown),
        WITH_NGINX(nginx_s_etags_tell_an_unchanged_index_from_one_of_the_same_size_and_second),
        WITH_NGINX(https_needs_a_trusted_certificate_for_the_host),
        WITH_NGINX(a_trusted_certificate_for_another_host_is_refused),
        WITH_NGINX(https_is_never_redirected_to_http),
        WITH_NGINX(a_server_that_offers_http_2_is_asked_over_http_1_1),
        EACH_WORKERS_CASE(a_tls_connection_that_dies_fails_only_its_download, setup, teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
