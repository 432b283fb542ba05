/* An allocator that counts, checks the sizes that free is given, and fails on request. */
#include "support.h"

#include "base/alloc.h"

/* Sits just before each block. */
typedef struct block_header {
    void *start;
    size_t size;
} block_header;

static bool admit(counting_allocator *allocator, size_t size)
{
    pthread_mutex_lock(&allocator->mutex);
    allocation_counts *counts = &allocator->counts;
    size_t number = counts->allocations++;
    bool refused = number >= allocator->refuse_from && number < allocator->refuse_until;
    if (size > counts->largest_block)
        counts->largest_block = size;
    counts->refused += refused;
    pthread_mutex_unlock(&allocator->mutex);
    return !refused;
}

static void *counted_alloc(size_t size, size_t align, void *user)
{
    counting_allocator *allocator = user;
    size_t offset = align > sizeof(block_header) ? align : sizeof(block_header);
    if (!admit(allocator, size) || size > SIZE_MAX - offset)
        return NULL;
    void *start = rmi_allocator_or_default(NULL).alloc(offset + size, offset, NULL);
    if (!start)
        return NULL;
    block_header *block = (block_header *)((char *)start + offset);
    block[-1] = (block_header){start, size};

    pthread_mutex_lock(&allocator->mutex);
    allocation_counts *counts = &allocator->counts;
    counts->live_blocks++;
    counts->live_bytes += size;
    if (counts->live_bytes > counts->peak_bytes)
        counts->peak_bytes = counts->live_bytes;
    pthread_mutex_unlock(&allocator->mutex);
    return block;
}

static void counted_free(void *block, size_t size, void *user)
{
    counting_allocator *allocator = user;
    if (!block)
        return;
    block_header header = ((block_header *)block)[-1];
    rmi_allocator_or_default(NULL).free(header.start, (size_t)((char *)block - (char *)header.start) + header.size,
                                        NULL);

    pthread_mutex_lock(&allocator->mutex);
    allocator->counts.live_blocks--;
    allocator->counts.live_bytes -= header.size;
    allocator->counts.wrong_frees += size != header.size;
    pthread_mutex_unlock(&allocator->mutex);
}

rm_allocator counting_allocator_init(counting_allocator *allocator)
{
    memset(allocator, 0, sizeof *allocator);
    pthread_mutex_init(&allocator->mutex, NULL);
    return (rm_allocator){counted_alloc, counted_free, allocator};
}

allocation_counts counting_allocator_counts(counting_allocator *allocator)
{
    pthread_mutex_lock(&allocator->mutex);
    allocation_counts counts = allocator->counts;
    pthread_mutex_unlock(&allocator->mutex);
    return counts;
}

void counting_allocator_refuse(counting_allocator *allocator, size_t after, size_t count)
{
    pthread_mutex_lock(&allocator->mutex);
    size_t from = allocator->counts.allocations + after;
    allocator->refuse_from = from;
    allocator->refuse_until = count > SIZE_MAX - from ? SIZE_MAX : from + count;
    pthread_mutex_unlock(&allocator->mutex);
}

void assert_all_freed(counting_allocator *allocator)
{
    allocation_counts counts = counting_allocator_counts(allocator);
    if (counts.live_blocks > 0)
        fail_msg("%zu bytes in %zu blocks were not freed", counts.live_bytes, counts.live_blocks);
    if (counts.wrong_frees > 0)
        fail_msg("%zu blocks were freed with another size than they were allocated with", counts.wrong_frees);
}
