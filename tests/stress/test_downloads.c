/* Threads that load, stream, cancel, refresh and list at once, from a flaky server into a cache that is too small. */
#include "site.h"

#define FILES 12
#define SIZE 20000
#define THREADS 4
#define ROUNDS 40

typedef struct player {
    site *s;
    unsigned seed;
    pthread_t thread;
    char fault[512]; /* the first thing that went wrong */
} player;

static bool go_on(const rm_repository_file *file, void *user)
{
    (void)file, (void)user;
    return true;
}

static bool loads_right(const site *s, const char *name, char letter)
{
    rm_handle handle = rm_acquire(s->f->rm, s->blob, name);
    const rm_bytes *bytes = rm_get(s->f->rm, handle);
    bool right = bytes && bytes->size == SIZE && ((const char *)bytes->data)[SIZE - 1] == letter;
    return rm_release(s->f->rm, handle) == RM_OK && right;
}

static bool streams_right(const site *s, const char *name, char letter)
{
    rm_stream *stream = rm_stream_open(s->f->rm, name);
    char first = 0;
    size_t got;
    bool right = stream && rm_stream_read(stream, &first, 1, &got) == RM_OK && first == letter;
    rm_stream_close(stream);
    return right;
}

static bool take_step(const site *s, unsigned choice, const char *name, char letter)
{
    rm_manager *rm = s->f->rm;
    switch (choice) {
    case 0:
        return rm_refresh_repository(rm, s->mount, RM_FOREVER) == RM_OK;
    case 1:
        return rm_list_repository(rm, s->mount, go_on, NULL) == RM_OK;
    case 2: {
        rm_handle handle = rm_acquire_async(rm, s->blob, name);
        (void)rm_wait(rm, handle, 200);
        return rm_release(rm, handle) == RM_OK;
    }
    case 3:
        return loads_right(s, name, letter);
    default:
        return streams_right(s, name, letter);
    }
}

static void *play(void *argument)
{
    player *p = argument;
    for (int round = 0; round < ROUNDS && !p->fault[0]; round++) {
        p->seed = p->seed * 1664525 + 1013904223;
        char name[] = {'f', (char)('a' + (p->seed >> 8) % FILES), '\0'};
        unsigned choice = (p->seed >> 24) % 6;
        if (!take_step(p->s, choice, name, name[1]))
            (void)snprintf(p->fault, sizeof p->fault, "step %u on %s: %.400s", choice, name, rm_last_message());
    }
    return NULL;
}

static void every_request_gets_its_own_file(void **state)
{
    site *s = *state;
    char text[SIZE];
    for (int i = 0; i < FILES; i++)
        scratch_write(s->disk, site_format(s, "source/f%c", 'a' + i), memset(text, 'a' + i, SIZE), SIZE);
    site_publish(s, "last", "");
    web_server_break(s->server, (web_fault){"/fa", WEB_CUT, SIZE / 2});
    web_server_break(s->server, (web_fault){"/f", WEB_STATUS, 503, .times = 10});
    s->desc.attempts = 20;
    s->desc.connections = 2;
    s->desc.max_cache_bytes = (uint64_t)3 * SIZE;
    site_run(s);

    player players[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        players[i] = (player){s, i + 1};
        assert_int_equal(pthread_create(&players[i].thread, NULL, play, &players[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(players[i].thread, NULL);
    for (size_t i = 0; i < THREADS; i++)
        assert_string_equal(players[i].fault, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_EACH_SITE(every_request_gets_its_own_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
