/* A source that has a file for every name and counts what it is asked, for tests that need many resources. */
#ifndef GENERATED_H
#define GENERATED_H

#include "support.h"

#include <stdatomic.h>

#define HUGE_FILE_BYTES ((size_t)24 << 20)

/* A name that starts with "huge" has HUGE_FILE_BYTES, and any other 16. The contents are never filled in. */
typedef struct generated {
    _Atomic size_t finds, opens, reads, largest_read;
    _Atomic uint64_t stamp;
    test_gate *open_gate; /* if set, opening a name that starts with "slow" passes it */
    /* What the next poll reports: so many files "0", "1" and so on, or that any file may have changed. */
    _Atomic size_t written;
    _Atomic bool any_written;
} generated;

static inline void describe_generated(generated *g, const char *name, rm_file_info *info)
{
    info->size = strncmp(name, "huge", 4) == 0 ? HUGE_FILE_BYTES : 16;
    info->stamp = g->stamp;
}

static inline rm_result find_generated(const char *name, rm_file_info *info, void *user)
{
    generated *g = user;
    g->finds++;
    describe_generated(g, name, info);
    return RM_OK;
}

static inline rm_result open_generated(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    generated *g = *file = user;
    g->opens++;
    describe_generated(g, request->name, info);
    if (g->open_gate && strncmp(request->name, "slow", 4) == 0)
        gate_pass(g->open_gate);
    return RM_OK;
}

static inline rm_result read_generated(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)offset, (void)buffer, (void)user;
    generated *g = file;
    g->reads++;
    if (size > g->largest_read)
        g->largest_read = size;
    return RM_OK;
}

static inline rm_result list_generated(const char *folder, bool (*visit)(const char *, uint64_t, void *), void *context,
                                       void *user)
{
    (void)folder, (void)visit, (void)context, (void)user;
    return RM_OK;
}

static inline uint32_t poll_generated(const rm_source_poll *poll, void *user)
{
    generated *g = user;
    for (size_t i = 0, count = atomic_exchange(&g->written, 0); i < count; i++) {
        char name[24];
        snprintf(name, sizeof name, "%zu", i);
        poll->report(&(rm_change){.kind = RM_CHANGE_FILE, .name = name}, poll->context);
    }
    if (atomic_exchange(&g->any_written, false))
        poll->report(&(rm_change){.kind = RM_CHANGE_ANY}, poll->context);
    return RM_FOREVER;
}

static inline rm_mount mount_generated(rm_manager *rm, generated *g, const rm_mount_desc *desc)
{
    rm_source_desc source = {.label = "generated",
                             .find = find_generated,
                             .open = open_generated,
                             .read = read_generated,
                             .list = list_generated,
                             .poll = poll_generated,
                             .user = g};
    rm_mount mount = rm_mount_source(rm, &source, desc);
    assert_int_not_equal(mount.bits, 0);
    return mount;
}

/* A type with one loader, which gets desc.user too. */
static inline rm_type add_type(rm_manager *rm, rm_type_desc desc, rm_result (*load)(rm_load *, void *))
{
    rm_type type = rm_register_type(rm, &desc);
    assert_ok(rm_register_loader(rm, &(rm_loader_desc){.type = type, .load = load, .user = desc.user}));
    return type;
}

/* A group of resources called "0", "1" and so on, which the test destroys with its bank. */
static inline rm_group load_numbered(rm_manager *rm, rm_bank bank, rm_type type, size_t count)
{
    rm_group group = rm_group_create(rm, bank, rm_type_name(rm, type));
    for (size_t i = 0; i < count; i++) {
        char name[24];
        snprintf(name, sizeof name, "%zu", i);
        assert_false(rm_handle_is_null(rm_group_load(rm, group, type, name)));
    }
    return group;
}

#endif
