/* A fixture for downloads: a manager, a site with a server, a second server, and a cache. None of their folders lies in
 * the one that the manager has mounted. */
#ifndef SITE_H
#define SITE_H

#include "web_server.h"

#define INDEX "resmgr-index.txt"

typedef struct site {
    fixture *f;
    scratch_folder *disk;    /* holds source/, www/, other/ and cache/ */
    web_server *server;      /* of www/ */
    web_server *other;       /* of other/ */
    rm_repository_desc desc; /* with short pauses, and timeouts too long to expire */
    bool by_hash;            /* players fetch by hash. Unless this is set they fetch by name, as from a site of 1.0 */
    rm_mount mount;
    rm_type blob;
    struct kept_string *strings;
    char names[1024];
} site;

int site_setup(void **state);
int site_teardown(void **state);
#define WITH_EACH_SITE(test) EACH_WORKERS_CASE(test, site_setup, site_teardown)
#define WITH_SITE(test) WORKERS_CASE(test, 0, site_setup, site_teardown)

/* Writes a file to source/, and publishes that folder as www/. */
void site_publish(site *s, const char *name, const char *text);
/* Adds `count` files to www/ and its index, after any site_publish. They are named prefix0, prefix1 and so on, and each
 * one's text is its name. */
void site_publish_many(site *s, const char *prefix, size_t count);
/* Acquires such files all at once, waits for them, releases them, and returns how many loaded. */
size_t site_load_many(site *s, const char *prefix, size_t count);
/* Mounts desc in a new manager, as the game's next run would. */
void site_run(site *s);

/* A text of that length, which differs from place to place and by seed. It lasts until the test ends. */
const char *site_long_text(site *s, size_t length, unsigned seed);
/* printf into a string that lasts as long. */
const char *site_format(site *s, const char *format, ...) RM_PRINTF(2, 3);

/* These acquire a blob, and leave nothing resident. */
#define assert_loads(s, name, text) check_loads(s, name, text, __FILE__, __LINE__)
#define assert_load_fails(s, name, result, part) check_load_fails(s, name, result, part, __FILE__, __LINE__)
void check_loads(site *s, const char *name, const char *text, const char *file, int line);
void check_load_fails(site *s, const char *name, rm_result result, const char *part, const char *file, int line);

/* The files in cache/ whose names end like that. */
size_t site_cache_count(site *s, const char *suffix);
uint64_t site_cache_bytes(site *s, const char *suffix);
/* The path of the one that starts with this text. */
const char *site_cache_file(site *s, const char *suffix, const char *start);
/* The paths that rm_list_repository calls cached, between spaces. */
const char *site_cached_names(site *s);

#endif
