/* Runs an attempt under a cap on memory. */
#include "capped.h"

#include "base/log.h"

#if !ON_WINDOWS
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#endif

typedef struct outcome {
    rm_result result;
    char message[1024];
} outcome;

rm_result try_request(rm_manager *rm, rm_request request)
{
    rm_handle handle = rm_acquire_ex(rm, &request);
    if (!handle.bits)
        return rm_last_result();
    rm_result result = rm_status(rm, handle);
    return result == RM_OK ? RM_OK : rm_fail(result, "%s", rm_message(rm, handle));
}

rm_result try_loading(rm_manager *rm, const void *file)
{
    const loaded_file *given = file;
    rm_memory_file in_memory = {given->name, given->bytes.data, given->bytes.size};
    rm_mount mount = given->path ? rm_mount_path(rm, given->path, NULL) : rm_mount_memory(rm, &in_memory, 1, NULL);
    if (!mount.bits)
        return rm_last_result();
    return try_request(rm, (rm_request){given->register_type(rm), given->name, .subsystem = given->subsystem});
}

static outcome run_attempt(const refusal *expected, rm_allocator allocator)
{
    rm_manager *rm =
        rm_create(&(rm_config){.allocator = allocator, .log = rmi_log_nothing, .limits = expected->limits});
    outcome got = {rm ? expected->attempt(rm, expected->input) : rm_last_result()};
    (void)snprintf(got.message, sizeof got.message, "%.1000s", rm_last_message());
    rm_destroy(rm);
    return got;
}

static void check_outcome(const refusal *expected, const outcome *got, const char *file, int line)
{
    if (got->result == expected->result && strstr(got->message, expected->words))
        return;
    print_error("expected %s with \"%s\", but got %s: %s\n", rm_result_name(expected->result), expected->words,
                rm_result_name(got->result), got->message);
    _fail(file, line);
}

#if !ON_WINDOWS
/* 0 where the system doesn't say. */
static size_t address_space_in_use(void)
{
    char pages[32] = "";
    FILE *figures = fopen("/proc/self/statm", "r");
    if (figures) {
        (void)!fgets(pages, sizeof pages, figures);
        (void)fclose(figures);
    }
    return strtoul(pages, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

static _Noreturn void be_the_child(const refusal *expected, size_t in_use, int pipe_end)
{
    (void)signal(SIGSEGV, SIG_DFL); /* cmocka's handler would go on with the other tests */
    struct rlimit memory = {in_use + MEMORY_CAP, in_use + MEMORY_CAP};
    struct rlimit seconds = {PATIENCE_SECONDS, PATIENCE_SECONDS}; /* only to end an attempt that hangs */
    if (setrlimit(RLIMIT_AS, &memory) != 0 || setrlimit(RLIMIT_CPU, &seconds) != 0)
        _exit(1);
    outcome got = run_attempt(expected, (rm_allocator){0});
    _exit(write(pipe_end, &got, sizeof got) != sizeof got);
}

static outcome run_in_child(const refusal *expected, size_t in_use)
{
    int ends[2], status;
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        be_the_child(expected, in_use, ends[1]);
    close(ends[1]);
    outcome got = {RM_OK};
    bool reported = read(ends[0], &got, sizeof got) == sizeof got;
    close(ends[0]);
    assert_int_equal(waitpid(child, &status, 0), child);
    if (!reported)
        (void)snprintf(got.message, sizeof got.message, "the process ended with signal %d", WTERMSIG(status));
    return got;
}
#endif

void check_refusal(refusal expected, const char *file, int line)
{
#if !ON_WINDOWS
    size_t in_use = SANITIZED ? 0 : address_space_in_use();
    if (in_use > 0) {
        outcome capped = run_in_child(&expected, in_use);
        check_outcome(&expected, &capped, file, line);
    }
#endif
    counting_allocator memory;
    outcome counted = run_attempt(&expected, counting_allocator_init(&memory));
    check_outcome(&expected, &counted, file, line);
    assert_all_freed(&memory);

    size_t peak = counting_allocator_counts(&memory).peak_bytes;
    print_message("%6zu KiB  %.90s\n", peak / 1024, counted.message);
    if (peak > MEMORY_CAP)
        _fail(file, line);
}
