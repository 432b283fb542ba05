/* The allocators' work: blocks of 16 bytes to 4 KiB, of which a random one is freed and replaced, again and again. */
#ifndef BENCH_CHURN_HPP
#define BENCH_CHURN_HPP

#include "trial.hpp"

#include <cstring>

namespace bench
{

constexpr size_t live_blocks = 4096, smallest_block = 16, largest_block = 4096;

/* Each block carries a number from its allocation to its end, so that an overlap would change the digest. */
template <class Allocate, class Free> void churn_blocks(const Options &options, Allocate allocate, Free release)
{
    struct Block {
        void *memory;
        size_t size;
    };
    constexpr size_t steps = 250000;
    std::vector<uint32_t> victims = random_numbers(steps, live_blocks, 0);
    std::vector<uint32_t> sizes = random_numbers(steps, largest_block - smallest_block + 1, 1);
    auto make = [&](uint64_t step) {
        size_t size = smallest_block + sizes[step];
        void *memory = allocate(size);
        require(memory, "an allocation failed");
        std::memcpy(memory, &step, sizeof step);
        return Block{memory, size};
    };
    std::vector<Block> blocks;
    for (size_t step = 0; step < live_blocks; step++)
        blocks.push_back(make(step));

    double seconds = best_seconds_of(options, [&] {
        for (size_t step = 0; step < steps; step++) {
            Block &block = blocks[victims[step]];
            release(block.memory, block.size);
            block = make(step);
        }
    });
    report("ns", seconds * 1e9 / steps);

    Digest digest;
    for (size_t at = 0; at < live_blocks; at++) {
        digest.add(at, blocks[at].memory, sizeof(uint64_t));
        release(blocks[at].memory, blocks[at].size);
    }
    digest.report();
}

} // namespace bench

#endif
