/* A round's command line, threads and output. */
#include "trial.hpp"

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <malloc.h>
#include <random>
#include <thread>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace bench
{

Options::Options(char **first, char **last)
{
    for (const std::string &word : std::vector<std::string>(first, last)) {
        size_t sign = word.find('=');
        if (sign == std::string::npos)
            fail("an option is KEY=VALUE, not " + word);
        values[word.substr(0, sign)] = word.substr(sign + 1);
    }
}

std::string Options::text(const std::string &key, const char *fallback) const
{
    auto found = values.find(key);
    if (found != values.end())
        return found->second;
    if (!fallback)
        fail("this work needs the option " + key);
    return fallback;
}

size_t Options::number(const std::string &key, size_t fallback) const
{
    return values.count(key) ? std::stoul(text(key)) : fallback;
}

int run(int argc, char **argv, const std::string &version, const Works &works)
{
    std::string name = argc > 1 ? argv[1] : "";
    if (name == "version") {
        std::puts(version.c_str());
        return 0;
    }
    if (!works.count(name)) {
        std::fprintf(stderr, "usage: %s WORK [KEY=VALUE...], where WORK is one of: version", argv[0]);
        for (const auto &work : works)
            std::fprintf(stderr, " %s", work.first.c_str());
        std::fputc('\n', stderr);
        return 2;
    }
    /* Every engine has threads. Until the first, shared_ptr skips its atomics, and glibc its locks. */
    std::thread([] {}).join();
    works.at(name)(Options(argv + 2, argv + argc));
    return 0;
}

void fail(const std::string &why)
{
    std::fprintf(stderr, "%s\n", why.c_str());
    std::_Exit(1);
}

void report(const char *figure, double value)
{
    std::printf("%s %.6g\n", figure, value);
}

void Digest::add(size_t item, const void *bytes, size_t size)
{
    sum += XXH3_64bits_withSeed(bytes, size, item);
}

void Digest::report(const char *name) const
{
    std::printf("%s %016" PRIx64 "\n", name, sum);
}

double seconds_on_threads(size_t threads, const std::function<void(size_t thread)> &work)
{
    std::atomic<size_t> arrived{0};
    auto meet = [&] {
        for (arrived++; arrived < threads;)
            std::this_thread::yield();
    };
    std::vector<std::thread> others;
    for (size_t thread = 1; thread < threads; thread++) {
        others.emplace_back([&, thread] {
            meet();
            work(thread);
        });
    }
    meet();
    return seconds_of([&] {
        work(0);
        for (std::thread &other : others)
            other.join();
    });
}

std::vector<uint32_t> random_numbers(size_t count, size_t bound, size_t seed)
{
    std::mt19937_64 generator(seed);
    std::vector<uint32_t> numbers(count);
    for (uint32_t &number : numbers)
        number = static_cast<uint32_t>(generator() % bound);
    return numbers;
}

size_t heap_bytes()
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

} // namespace bench
