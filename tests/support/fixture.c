/* A manager for a test, with a temporary folder mounted, its log captured and its memory counted. */
#include "support.h"

rm_handle fixture_hold(fixture *f, rm_handle handle)
{
    rm_handle *held = realloc(f->held, (f->held_count + 1) * sizeof *held);
    assert_non_null(held);
    f->held = held;
    return held[f->held_count++] = handle;
}

static void stop(fixture *f)
{
    for (size_t i = 0; f->rm && i < f->held_count; i++)
        assert_ok(rm_release(f->rm, f->held[i]));
    free(f->held);
    f->held = NULL;
    f->held_count = 0;

    size_t leaks = rm_destroy(f->rm);
    f->rm = NULL;
    assert_all_freed(&f->memory);
    if (leaks > 0)
        fail_msg("the test has leaked references to %zu resources", leaks);
}

static void start(fixture *f, const rm_config *wanted, const rm_mount_desc *desc)
{
    rm_config config = wanted ? *wanted : (rm_config){0};
    config.workers = f->workers;
    config.allocator = counting_allocator_init(&f->memory);
    config.log = log_capture_write;
    config.user = f;
    f->rm = rm_create(&config);
    if (!f->rm)
        fail_msg("no manager: %s", rm_last_message());
    f->mount = rm_mount_dir(f->rm, scratch_root(f->folder), desc);
    if (f->mount.bits == 0)
        fail_msg("no mount: %s", rm_last_message());
}

int fixture_setup(void **state)
{
    fixture *f = calloc(1, sizeof *f);
    assert_non_null(f);
    f->workers = workers_of(state);
    f->folder = scratch_create();
    log_capture_init(&f->log);
    *state = f;
    start(f, NULL, NULL);
    return 0;
}

void fixture_restart(fixture *f, const rm_config *config, const rm_mount_desc *desc)
{
    stop(f);
    log_capture_clear(&f->log);
    start(f, config, desc);
}

int fixture_teardown(void **state)
{
    fixture *f = *state;
    stop(f);
    log_capture_clear(&f->log);
    scratch_destroy(f->folder);
    free(f);
    return 0;
}
