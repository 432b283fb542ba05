/* A program as a user of 1.0 would write it from the manual. It is never to be changed.
 * It runs in an empty folder, and its arguments name the modules that are on. */
#include "program.h"

#include <time.h>

static char **modules;

void expect(bool holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    (void)fprintf(stderr, "%s:%d: expected %s\nthe last error: %s, %s\n", file, line, condition,
                  rm_result_name(rm_last_result()), rm_last_message());
    abort();
}

long long seconds(void)
{
    return (long long)time(NULL);
}

bool update_unless(rm_manager *rm, bool done, long long deadline)
{
    EXPECT(done || (rm_update(rm, 2000) == RM_OK && seconds() < deadline));
    return !done;
}

bool has_module(const char *name)
{
    char **each = modules;
    while (*each && strcmp(*each, name) != 0)
        each++;
    return *each != NULL;
}

rm_memory_file text_file(const char *name, const char *text)
{
    return (rm_memory_file){name, text, strlen(text)};
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

const char *text_of(rm_manager *rm, rm_handle handle)
{
    const rm_text *text = rm_get(rm, handle);
    return text ? text->chars : "(none)";
}

void expect_text(rm_manager *rm, const char *name, const char *text)
{
    rm_handle handle = rm_acquire(rm, rm_register_text(rm), name);
    SAME(text_of(rm, handle), text);
    OK(rm_release(rm, handle));
}

static void use_what_needs_no_manager(void)
{
    SAME(rm_version(), RM_VERSION_STRING);
    char name[RM_MAX_NAME + 1];
    OK(rm_normalize_name("\\UI//old/../Logo.png", name));
    SAME(name, "UI/Logo.png");
    EXPECT(rm_hash_name(name) == UINT64_C(0x86CDF1F5B04113D0));
    EXPECT(rm_hash_name("a/../../b") == 0 && rm_last_result() == RM_ERR_NAME);

    rm_handles *enemies = rm_handles_create(NULL);
    int dragon = 0;
    void *orphan = NULL;
    rm_handle boss = rm_handles_add(enemies, &dragon);
    EXPECT(rm_handles_get(enemies, boss) == &dragon);
    OK(rm_handles_release(enemies, boss, &orphan));
    EXPECT(orphan == &dragon && !rm_handles_get(enemies, boss) && rm_handles_destroy(enemies) == 0);

    rm_writer writer = rm_writer_growing(NULL);
    rm_write_u16(&writer, 0x0102);
    rm_write_string(&writer, "hi");
    OK(rm_writer_status(&writer));
    EXPECT(writer.size == 9 && memcmp(writer.data, "\2\1\2\0\0\0hi", 9) == 0);
    rm_reader reader = rm_reader_over((rm_bytes){writer.data, writer.size});
    EXPECT(rm_read_u16(&reader) == 0x0102);
    SAME(rm_read_string(&reader), "hi");
    EXPECT(rm_read_u8(&reader) == 0 && rm_reader_status(&reader) == RM_ERR_CORRUPT);
    rm_writer_free(&writer);
}

static void count_ready(rm_manager *rm, const rm_event *event, void *user)
{
    (void)rm;
    *(int *)user += event->kind == RM_EVENT_READY && strcmp(event->name, "a.txt") == 0;
}

static void use_events_and_an_allocator(void)
{
    int ready = 0;
    rm_free_list *memory = rm_free_list_create(NULL);
    rm_manager *rm =
        rm_create(&(rm_config){.allocator = rm_free_list_allocator(memory), .on_event = count_ready, .user = &ready});
    EXPECT(rm_on_main_thread(rm));
    rm_memory_file file = text_file("a.txt", "alpha");
    rm_mount_memory(rm, &file, 1, NULL);
    rm_handle handle = rm_acquire_async(rm, rm_register_text(rm), "a.txt");
    EXPECT(rm_wait(rm, handle, 0) == RM_ERR_TIMEOUT);
    while (rm_work(rm))
        continue;
    EXPECT(rm_status(rm, handle) == RM_OK && ready == 0);
    UPDATE_UNTIL(rm, ready == 1);
    EXPECT(rm_free_list_stats(memory).blocks > 0);
    EXPECT(rm_destroy(rm) == 1); /* the handle was never released */
    EXPECT(rm_free_list_destroy(memory) == 0);
}

int main(int argc, char **argv)
{
    modules = argv + (argc > 0);
    use_what_needs_no_manager();
    use_events_and_an_allocator();

    void (*const parts[])(rm_manager *) = {use_resources, use_levels, use_files, use_content};
    rm_log_sink *sink = rm_log_sink_create(&(rm_log_sink_desc){.kind = RM_LOG_SINK_TEXT, .path = "game.log"});
    for (uint32_t workers = 0; workers <= 2; workers += 2) {
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
            rm_manager *rm = rm_create(&(rm_config){.workers = workers, .log = rm_log_to_sink, .user = sink});
            EXPECT(sink && rm);
            parts[i](rm);
            EXPECT(rm_destroy(rm) == 0);
        }
        play_first_game(workers);
    }
    OK(rm_log_sink_destroy(sink));
    return 0;
}
