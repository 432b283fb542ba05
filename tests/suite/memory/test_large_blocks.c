/* A loader's large blocks on Linux: the C library's are mapped in one call, and a host's are left alone. */
#include "base/os/posix/posix.h"

#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

/* It writes nothing, so a page that is resident afterwards was mapped by the library. */
static rm_result load_block(rm_load *load, void *size)
{
    void *block = rm_load_alloc(load, *(const size_t *)size);
    rm_load_set_data(load, block, 0);
    return block ? RM_OK : RM_ERR_NO_MEMORY;
}

static rm_result load_nothing(rm_load *load, void *user)
{
    rm_load_set_data(load, user, 0);
    return RM_OK;
}

/* Of the pages that lie wholly in the block. */
static size_t resident_bytes(const void *block, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = (page - (uintptr_t)block % page) % page;
    size_t count = (size - skipped) / page, resident = 0;
    unsigned char *states = malloc(count);
    assert_int_equal(mincore((char *)block + skipped, count * page, states), 0);
    for (size_t i = 0; i < count; i++)
        resident += (states[i] & 1u) * page;
    free(states);
    return resident;
}

static void *map_block(size_t size, size_t align, void *user)
{
    (void)align;
    (void)user;
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void unmap_block(void *block, size_t size, void *user)
{
    (void)user;
    munmap(block, size);
}

typedef enum maker { LOADER, FINALIZE } maker;

static size_t resident_after_loading(rm_allocator allocator, size_t size, maker by)
{
    rm_manager *rm = rm_create(NULL);
    rm_type_desc desc = {.name = "block", .allocator = allocator, .user = &size};
    desc.finalize = by == FINALIZE ? load_block : NULL;
    rm_loader_desc loader = {.type = rm_register_type(rm, &desc), .user = &size, .no_file = true};
    loader.load = by == LOADER ? load_block : load_nothing;
    assert_ok(rm_register_loader(rm, &loader));
    rm_handle handle = rm_acquire(rm, loader.type, "a");
    assert_ok(rm_status(rm, handle));
    size_t resident = resident_bytes(rm_get(rm, handle), size);
    assert_ok(rm_release(rm, handle));
    rm_destroy(rm);
    return resident;
}

static void a_hosts_memory_is_not_touched(void **state)
{
    (void)state;
    assert_int_equal(resident_after_loading((rm_allocator){map_block, unmap_block}, MIB, LOADER), 0);
}

static void skip_unless_the_kernel_maps_in_advance(void)
{
    enum { POPULATE_WRITE = 23 };
    void *block = map_block(MIB, 1, NULL);
    bool can = madvise(block, MIB, POPULATE_WRITE) == 0 && resident_bytes(block, MIB) == MIB;
    unmap_block(block, MIB, NULL);
    if (!can)
        skip_because("the kernel has no MADV_POPULATE_WRITE");
}

static void a_block_is_mapped_before_it_is_written(void **state)
{
    (void)state;
    skip_unless_the_kernel_maps_in_advance();
    assert_in_range(resident_after_loading((rm_allocator){0}, 8 * MIB, LOADER), 7 * MIB, 8 * MIB);
}

/* Blocks of this size are always fresh from the system. The slack is for huge pages. */
static void only_the_start_of_a_vast_block_is_mapped(void **state)
{
    (void)state;
    assert_in_range(resident_after_loading((rm_allocator){0}, 128 * MIB, LOADER), 0, (16 + 6) * MIB);
}

static void a_finalize_which_may_work_in_slices_gets_none_mapped(void **state)
{
    (void)state;
    assert_in_range(resident_after_loading((rm_allocator){0}, 128 * MIB, FINALIZE), 0, 6 * MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_is_mapped_before_it_is_written),
        cmocka_unit_test(only_the_start_of_a_vast_block_is_mapped),
        cmocka_unit_test(a_finalize_which_may_work_in_slices_gets_none_mapped),
        cmocka_unit_test(a_hosts_memory_is_not_touched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
