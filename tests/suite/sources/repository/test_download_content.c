/* Servers that send something other than the file's own bytes: a compressed form, a web page, or other line ends. */
#include "bombs.h"
#include "site.h"

#define GZIP "Content-Encoding: gzip\r\n"
#define HTML "Content-Type: text/html; charset=utf-8\r\n"
#define PAGE "<!DOCTYPE html><title>Log in</title>"

/* Writes a gzip file that holds the text in one stored block, and returns its size. */
static size_t write_gzip(site *s, const char *path, const char *text)
{
    size_t size = strlen(text);
    uint32_t crc = UINT32_MAX;
    for (size_t bit = 0; bit < 8 * size; bit++)
        crc = (crc >> 1) ^ ((crc ^ ((unsigned char)text[bit / 8] >> bit % 8)) & 1 ? 0xEDB88320 : 0);
    const uint32_t lengths = (uint32_t)size | (uint32_t)~size << 16, trailer[] = {~crc, (uint32_t)size};
    unsigned char *file = calloc(1, size + 23);
    assert_non_null(file);
    memcpy(file, (unsigned char[]){0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 3, 1}, 11);
    for (size_t i = 0; i < size; i++)
        file[15 + i] = (unsigned char)text[i];
    for (size_t i = 0; i < 4; i++) {
        file[11 + i] = (unsigned char)(lengths >> 8 * i);
        file[15 + size + i] = (unsigned char)(trailer[0] >> 8 * i);
        file[19 + size + i] = (unsigned char)(trailer[1] >> 8 * i);
    }
    scratch_write(s->disk, path, file, size + 23);
    free(file);
    return size + 23;
}

static void serve_gzipped(site *s, const char *text, bool indexed)
{
    if (indexed) {
        scratch_remove(s->disk, "www/a.txt");
        site_publish(s, "a.txt", text);
    }
    write_gzip(s, "www/a.txt", text);
    web_server_heal(s->server);
    assert_ok(rm_empty_download_cache(s->desc.cache_dir, NULL));
}

static void a_body_that_comes_gzipped_unasked_is_decoded(void **state)
{
    site *s = *state;
    for (int indexed = 0; indexed < 2; indexed++) {
        serve_gzipped(s, "plain text", indexed);
        web_server_break(s->server, (web_fault){"a.txt", WEB_HEADERS, .text = GZIP});
        site_run(s);
        assert_loads(s, "a.txt", "plain text");
    }
    assert_int_equal(web_server_count(s->server, "Accept-Encoding: identity"), 2);
}

static void a_gzipped_body_that_is_cut_starts_over_instead_of_resuming(void **state)
{
    site *s = *state;
    const char *text = site_long_text(s, 60000, 1);
    for (int indexed = 0; indexed < 2; indexed++) {
        serve_gzipped(s, text, indexed);
        web_server_break(s->server, (web_fault){"a.txt", WEB_CUT, 30000, GZIP, .times = 1});
        web_server_break(s->server, (web_fault){"a.txt", WEB_HEADERS, .text = GZIP});
        site_run(s);
        assert_loads(s, "a.txt", text);
    }
    assert_int_equal(web_server_count(s->server, "Range: "), 0);
}

static void assert_size_is(site *s, const char *name, size_t size)
{
    rm_handle handle = rm_acquire(s->f->rm, s->blob, name);
    assert_ok(rm_status(s->f->rm, handle));
    assert_int_equal(((const rm_bytes *)rm_get(s->f->rm, handle))->size, size);
    assert_ok(rm_release(s->f->rm, handle));
}

static void a_gzip_file_that_is_labelled_as_gzipped_stays_as_it_is(void **state)
{
    site *s = *state;
    size_t size = write_gzip(s, "www/level.tar.gz", "level");
    web_server_break(s->server, (web_fault){"level", WEB_HEADERS, .text = GZIP});
    site_run(s);
    assert_size_is(s, "level.tar.gz", size);

    write_gzip(s, "source/level.data", "level"); /* only the index can tell that this one is meant to be compressed */
    site_publish(s, "other", "");
    site_run(s);
    assert_size_is(s, "level.data", size);
}

static void an_unknown_coding_is_refused_by_name_unless_the_hash_shows_that_it_is_none(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "www/a.txt", "text");
    web_server_break(s->server, (web_fault){"a.txt", WEB_HEADERS, .text = "Content-Encoding: aws-chunked\r\n"});
    site_run(s);
    assert_load_fails(s, "a.txt", RM_ERR_CORRUPT, "aws-chunked");
    site_publish(s, "a.txt", "text");
    site_run(s);
    assert_loads(s, "a.txt", "text");
}

static void a_compressed_bomb_is_cut_off_early(void **state)
{
    site *s = *state;
    rm_writer bomb = zlib_bomb((uint64_t)1 << 30);
    scratch_write(s->disk, "www/a.bin", bomb.data, bomb.size);
    rm_writer_free(&bomb);
    web_server_break(s->server, (web_fault){"a.bin", WEB_HEADERS, .text = "Content-Encoding: deflate\r\n"});
    site_run(s);
    assert_load_fails(s, "a.bin", RM_ERR_LIMIT, "decompressed");
    assert_int_equal(site_cache_count(s, ""), 0);
}

static void a_page_is_not_taken_for_a_file_that_is_not_html(void **state)
{
    site *s = *state;
    const char *headers[] = {HTML, ""}; /* with no type, its start tells */
    for (size_t i = 0; i < 2; i++) {
        web_server_heal(s->server);
        web_server_break(s->server, (web_fault){"", WEB_STATUS, 200, headers[i], .body = PAGE});
        site_run(s);
        assert_load_fails(s, "level.bin", RM_ERR_NETWORK, "HTML page");
        assert_int_equal(site_cache_count(s, ""), 0);
    }
    assert_loads(s, "news.HTML", PAGE);
}

static void a_page_does_not_replace_a_cached_file(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "www/a.txt", "good");
    site_run(s);
    assert_loads(s, "a.txt", "good");
    web_server_break(s->server, (web_fault){"", WEB_STATUS, 200, HTML, .body = PAGE});
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    assert_loads(s, "a.txt", "good");
    assert_int_equal(web_server_count(s->server, "a.txt"), 2);
}

static void files_are_verified_once_the_player_is_past_a_login_page(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "good");
    web_server_break(s->server, (web_fault){"", WEB_STATUS, 200, HTML, .body = PAGE});
    site_run(s);
    assert_load_fails(s, "a.txt", RM_ERR_NETWORK, "HTML page");
    web_server_heal(s->server);
    web_server_break(s->server, (web_fault){"a.txt", WEB_GARBLE});
    assert_load_fails(s, "a.txt", RM_ERR_CORRUPT, "SHA-256");
}

static void a_listed_file_is_judged_by_its_hash_whatever_its_type(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "good");
    site_publish(s, "b.txt", "good");
    web_server_break(s->server, (web_fault){"a.txt", WEB_HEADERS, .text = HTML});
    web_server_break(s->server, (web_fault){"b.txt", WEB_STATUS, 200, HTML, .body = PAGE});
    site_run(s);
    assert_loads(s, "a.txt", "good");
    assert_load_fails(s, "b.txt", RM_ERR_CORRUPT, "HTML");
}

static void a_text_whose_line_ends_were_converted_on_the_site_says_so(void **state)
{
    site *s = *state;
    site_publish(s, "unix.txt", "one\ntwo\n");
    site_publish(s, "windows.txt", "one\r\ntwo\r\n");
    site_publish(s, "edited.txt", "one\ntwo\nthree\n");
    scratch_write_text(s->disk, "www/unix.txt", "one\r\ntwo\r\n");
    scratch_write_text(s->disk, "www/windows.txt", "one\ntwo\n");
    scratch_write_text(s->disk, "www/edited.txt", "one\ntwo\n");
    site_run(s);
    assert_load_fails(s, "unix.txt", RM_ERR_CORRUPT, "LF to CRLF");
    assert_load_fails(s, "windows.txt", RM_ERR_CORRUPT, "CRLF to LF");
    web_server_break(s->server, (web_fault){"unix.txt", WEB_CHUNKED});
    assert_load_fails(s, "unix.txt", RM_ERR_CORRUPT, ".gitattributes");
    assert_null(rm_stream_open(s->f->rm, "edited.txt"));
    assert_result(rm_last_result(), RM_ERR_CORRUPT);
    assert_null(strstr(rm_last_message(), "line ends"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_SITE(a_body_that_comes_gzipped_unasked_is_decoded),
        WITH_SITE(a_gzipped_body_that_is_cut_starts_over_instead_of_resuming),
        WITH_SITE(a_gzip_file_that_is_labelled_as_gzipped_stays_as_it_is),
        WITH_SITE(an_unknown_coding_is_refused_by_name_unless_the_hash_shows_that_it_is_none),
        WITH_SITE(a_compressed_bomb_is_cut_off_early),
        WITH_EACH_SITE(a_page_is_not_taken_for_a_file_that_is_not_html),
        WITH_SITE(a_page_does_not_replace_a_cached_file),
        WITH_EACH_SITE(files_are_verified_once_the_player_is_past_a_login_page),
        WITH_SITE(a_listed_file_is_judged_by_its_hash_whatever_its_type),
        WITH_SITE(a_text_whose_line_ends_were_converted_on_the_site_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
