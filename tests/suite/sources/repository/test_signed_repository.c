/* With a public key, a repository serves only what the newest signed index lists. openssl makes the keys. */
#include "files.h"
#include "site.h"
#include "tool.h"

#include <fcntl.h>

#define RUN_OPENSSL(s, ...) run_openssl(s, (const char *[]){OPENSSL, __VA_ARGS__, NULL})
#define PATH(name) scratch_path(s->disk, name)

/* Fails the test unless it succeeds, and returns what it printed. */
static const char *run_openssl(site *s, const char **argv)
{
    int out = open(PATH("printed"), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    int err = open(PATH("errors"), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    int code = process_wait(process_start(argv, NULL, out, err));
    close(out);
    close(err);
    assert_int_equal(code, 0);
    char *printed = slurp_file(PATH("printed"), NULL);
    const char *kept = site_format(s, "%s", printed);
    free(printed);
    return kept;
}

static const char *new_private_key(site *s, const char *curve)
{
    return RUN_OPENSSL(s, "genpkey", "-algorithm", "EC", "-pkeyopt", site_format(s, "ec_paramgen_curve:%s", curve));
}

static const char *public_key_of(site *s, const char *private_key)
{
    return RUN_OPENSSL(s, "pkey", "-in", scratch_write_text(s->disk, "private.pem", private_key), "-pubout");
}

static const char *text_of(site *s, const char *name)
{
    char *text = slurp_file(PATH(name), NULL);
    const char *kept = site_format(s, "%s", text);
    free(text);
    return kept;
}

/* Returns the index. */
static const char *publish_signed(site *s, const char *private_key, const char *text)
{
    scratch_write_text(s->disk, "source/a.txt", text);
    assert_ok(rm_publish(PATH("source"), PATH("www"), &(rm_publish_desc){.private_key = private_key, .force = true}));
    return text_of(s, "www/" INDEX);
}

/* Gives the game a new public key, and returns the private one. */
static const char *use_new_key(site *s)
{
    const char *private_key = new_private_key(s, "P-256");
    s->desc.public_key = public_key_of(s, private_key);
    return private_key;
}

static void assert_index_refused(site *s, const char *index, const char *words)
{
    scratch_write_text(s->disk, "www/" INDEX, index);
    assert_result(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER), RM_ERR_CORRUPT);
    assert_contains(rm_last_message(), words);
}

static const char *replaced(site *s, const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    assert_non_null(at);
    return site_format(s, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static const char *with_line_ends(site *s, const char *text, const char *line_end)
{
    const char *at = strchr(text, '\n');
    return at ? site_format(s, "%.*s%s%s", (int)(at - text), text, line_end, with_line_ends(s, at + 1, line_end))
              : text;
}

static void a_signed_site_loads_with_its_key_offline_too_and_with_no_key(void **state)
{
    site *s = *state;
    const char *key = use_new_key(s);
    publish_signed(s, key, "old");
    site_run(s);
    assert_loads(s, "a.txt", "old");
    publish_signed(s, key, "new");
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    assert_loads(s, "a.txt", "new");
    s->desc.offline = true;
    site_run(s);
    assert_loads(s, "a.txt", "new");

    assert_ok(rm_empty_download_cache(s->desc.cache_dir, NULL));
    s->desc.offline = false;
    s->desc.public_key = NULL;
    site_run(s);
    assert_loads(s, "a.txt", "new");
}

static const char *sample(site *s, const char *name)
{
    char *text = slurp_file(site_format(s, PROJECT_ROOT "/tests/formats/signed-site-1/%s", name), NULL);
    const char *kept = site_format(s, "%s", text);
    free(text);
    return kept;
}

static void an_index_that_version_2_0_signed_still_verifies_and_its_serial_keeps_its_file(void **state)
{
    site *s = *state;
    publish_signed(s, new_private_key(s, "P-256"), "Signed by version 2.0.\n");
    scratch_write_text(s->disk, "www/" INDEX, sample(s, INDEX));
    s->desc.public_key = sample(s, "public.pem");
    site_run(s);
    assert_loads(s, "a.txt", "Signed by version 2.0.\n");
    char *serial = slurp_file(site_cache_file(s, "-b16518e75a721d7fcae51f7f50c919ef.rmserial", ""), NULL);
    assert_string_equal(serial, sample(s, "newest.rmserial"));
    free(serial);
}

static void openssl_accepts_the_signature(void **state)
{
    site *s = *state;
    const char *index = publish_signed(s, use_new_key(s), "a"), *line = strstr(index, "signature\t");
    const char *r = line + strlen("signature\t");
    scratch_write(s->disk, "signed", index, (size_t)(line - index));
    scratch_write_text(s->disk, "public.pem", s->desc.public_key);
    scratch_write_text(s->disk, "asn1",
                       site_format(s, "asn1=SEQUENCE:p\n[p]\nr=INTEGER:0x%.64s\ns=INTEGER:0x%.64s\n", r, r + 64));
    RUN_OPENSSL(s, "asn1parse", "-genconf", PATH("asn1"), "-out", PATH("signature"));
    assert_contains(RUN_OPENSSL(s, "dgst", "-sha256", "-verify", PATH("public.pem"), "-signature", PATH("signature"),
                                PATH("signed")),
                    "Verified OK");
}

static void an_index_that_the_key_did_not_sign_is_refused_and_the_last_good_one_stays(void **state)
{
    site *s = *state;
    const char *key = use_new_key(s);
    const char *unsigned_index = publish_signed(s, NULL, "evil");
    site_run(s);
    assert_load_fails(s, "a.txt", RM_ERR_CORRUPT, "not signed");
    scratch_remove(s->disk, "www/" INDEX);
    assert_load_fails(s, "a.txt", RM_ERR_CORRUPT, "no index");
    assert_int_equal(web_server_count(s->server, "GET"), web_server_count(s->server, INDEX));

    const char *good = publish_signed(s, key, "good");
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    assert_loads(s, "a.txt", "good");
    assert_index_refused(s, publish_signed(s, new_private_key(s, "P-256"), "evil"), "another key");
    assert_index_refused(s, unsigned_index, "not signed");
    assert_index_refused(s, replaced(s, good, "a.txt", "b.txt"), "signature");
    assert_index_refused(s, replaced(s, good, "serial\t", "serial\t9"), "signature");
    assert_index_refused(s, site_format(s, "%s%s", unsigned_index, good), "signature");
    assert_index_refused(s, site_format(s, "%s%s", good, unsigned_index), "not signed");
    assert_index_refused(s, with_line_ends(s, good, "\r\n"), "line ends");
    assert_loads(s, "a.txt", "good");
}

static void an_older_index_is_refused_even_after_the_cache_was_emptied(void **state)
{
    site *s = *state;
    const char *key = use_new_key(s), *old = publish_signed(s, key, "old");
    publish_signed(s, key, "new");
    site_run(s);
    assert_loads(s, "a.txt", "new");
    assert_index_refused(s, old, "older");
    assert_loads(s, "a.txt", "new");

    const char *public_key = s->desc.public_key; /* a program with no key puts the old index into the shared cache */
    s->desc.public_key = NULL;
    site_run(s);
    assert_loads(s, "a.txt", "old");
    s->desc.public_key = public_key;
    for (int emptied = 0; emptied < 2; emptied++) {
        site_run(s);
        assert_load_fails(s, "a.txt", RM_ERR_CORRUPT, "older");
        assert_ok(rm_empty_download_cache(s->desc.cache_dir, NULL));
    }

    publish_signed(s, key, "newest");
    publish_signed(s, key, "old"); /* the owner goes back by publishing again */
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    assert_loads(s, "a.txt", "old");
}

static bool count_file(const rm_repository_file *file, void *count)
{
    (void)file;
    return ++*(size_t *)count;
}

static void a_file_that_no_signed_index_lists_comes_from_neither_the_cache_nor_a_url(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "www/planted.txt", "planted");
    const char *with_url = site_format(s, "mod.txt(%s/planted.txt)", s->desc.url);
    site_run(s);
    assert_loads(s, "planted.txt", "planted");
    assert_loads(s, with_url, "planted");

    const char *key = use_new_key(s);
    for (size_t round = 0; round < 4; round++) {
        if (round == 2)
            publish_signed(s, key, "a");
        s->desc.offline = round % 2;
        site_run(s);
        assert_null(rm_stream_open(s->f->rm, "planted.txt"));
        assert_null(rm_stream_open(s->f->rm, with_url));
        assert_int_equal(rm_mounts_of(s->f->rm, "planted.txt", NULL, 0), 0);
        size_t listed = 0;
        assert_ok(rm_list_repository(s->f->rm, s->mount, count_file, &listed));
        assert_int_equal(listed, round / 2);
    }
    assert_int_equal(web_server_count(s->server, "planted"), 2);
}

static void a_cached_index_that_is_not_signed_is_not_used(void **state)
{
    site *s = *state;
    publish_signed(s, NULL, "a");
    site_run(s);
    assert_loads(s, "a.txt", "a");
    use_new_key(s);
    s->desc.offline = true;
    site_run(s);
    assert_load_fails(s, "a.txt", RM_ERR_NOT_FOUND, "not found");
    assert_logged(&s->f->log, "not signed");
}

static void keys_are_read_in_the_forms_that_openssl_and_editors_give_them(void **state)
{
    site *s = *state;
    const char *with_parameters = RUN_OPENSSL(s, "ecparam", "-name", "prime256v1", "-genkey");
    const char *public_key = public_key_of(s, with_parameters);
    const char *with_text = RUN_OPENSSL(s, "pkey", "-in", PATH("private.pem"), "-text");
    const char *index = publish_signed(s, with_parameters, "a");
    assert_string_equal(publish_signed(s, with_text, "a"), index); /* and so an unchanged site keeps its index */
    assert_string_equal(publish_signed(s, site_format(s, "\xEF\xBB\xBF%s", with_line_ends(s, with_text, "\r\n")), "a"),
                        index);
    const char *line_ends[] = {"\r\n", "\n    ", ""};
    for (size_t i = 0; i < 3; i++) {
        s->desc.public_key = with_line_ends(s, public_key, line_ends[i]);
        site_run(s);
        assert_loads(s, "a.txt", "a");
    }
}

static void assert_keys_refused(site *s, const char *private_key, const char *public_key, const char *words)
{
    if (private_key) {
        assert_result(rm_publish(PATH("source"), PATH("www"), &(rm_publish_desc){.private_key = private_key}),
                      RM_ERR_ARGUMENT);
        assert_contains(rm_last_message(), words);
    }
    if (public_key) {
        s->desc.public_key = public_key;
        assert_int_equal(rm_mount_repository(s->f->rm, &s->desc).bits, 0);
        assert_result(rm_last_result(), RM_ERR_ARGUMENT);
        assert_contains(rm_last_message(), words);
    }
}

static void a_key_of_the_wrong_kind_is_refused_with_its_cure(void **state)
{
    site *s = *state;
    const char *others[] = {new_private_key(s, "P-384"), new_private_key(s, "secp256k1"),
                            RUN_OPENSSL(s, "genpkey", "-algorithm", "ED25519")};
    for (size_t i = 0; i < 3; i++)
        assert_keys_refused(s, others[i], public_key_of(s, others[i]), "P-256");
    const char *key = use_new_key(s), *public_key = s->desc.public_key;
    assert_keys_refused(s, public_key, key, "private");
    assert_keys_refused(s, RUN_OPENSSL(s, "pkey", "-in", PATH("private.pem"), "-aes128", "-passout", "pass:word"), NULL,
                        "passphrase");
    assert_keys_refused(s, "private.pem", "public.pem", "not a path");
    assert_keys_refused(s, "", "", "PEM");
    assert_keys_refused(s, site_format(s, "%.100s", key), site_format(s, "%.100s", public_key), "damaged");
    assert_keys_refused(s, NULL,
                        site_format(s, "%.70s%c%s", public_key, public_key[70] == 'A' ? 'B' : 'A', public_key + 71),
                        "damaged");
    assert_int_equal(count_entries(PATH("www")), 0);
}

static void the_tool_signs_and_checks_and_does_not_give_the_key_or_the_signature_away(void **state)
{
    site *s = *state;
    const char *key = use_new_key(s);
    scratch_write_text(s->disk, "public.pem", s->desc.public_key);
    scratch_write_text(s->disk, "source/a.txt", "a");
    scratch_write_text(s->disk, "source/keys/copy.txt", key);
    assert_contains(TOOL(3, s->disk, "publish", "source", "-o", "www", "--sign", "private.pem")->err, "keys/copy.txt");
    scratch_remove(s->disk, "source/keys");
    assert_contains(TOOL(0, s->disk, "publish", "source", "-o", "www", "--sign", "private.pem", "--json")->out,
                    "\"signed\": true");
    assert_contains(TOOL(3, s->disk, "publish", "source", "-o", "www")->err, "--sign");
    assert_int_equal(setenv("no_proxy", "127.0.0.1", 1), 0);
    TOOL(0, s->disk, "install", "a.txt", "--user", "user", "--repository", s->desc.url, "--cache", "cache",
         "--public-key", "public.pem");
    assert_file_is(s->disk, "user/a.txt", "a");
    TOOL(0, s->disk, "publish", "source", "-o", "www", "--force");
    assert_contains(TOOL(3, s->disk, "install", "a.txt", "--user", "user2", "--repository", s->desc.url, "--cache",
                         "cache2", "--public-key", "public.pem")
                        ->err,
                    "not signed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_SITE(a_signed_site_loads_with_its_key_offline_too_and_with_no_key),
        WITH_SITE(an_index_that_version_2_0_signed_still_verifies_and_its_serial_keeps_its_file),
        WITH_SITE(openssl_accepts_the_signature),
        WITH_SITE(an_index_that_the_key_did_not_sign_is_refused_and_the_last_good_one_stays),
        WITH_SITE(an_older_index_is_refused_even_after_the_cache_was_emptied),
        WITH_EACH_SITE(a_file_that_no_signed_index_lists_comes_from_neither_the_cache_nor_a_url),
        WITH_SITE(a_cached_index_that_is_not_signed_is_not_used),
        WITH_SITE(keys_are_read_in_the_forms_that_openssl_and_editors_give_them),
        WITH_SITE(a_key_of_the_wrong_kind_is_refused_with_its_cure),
        WITH_SITE(the_tool_signs_and_checks_and_does_not_give_the_key_or_the_signature_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
