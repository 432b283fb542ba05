/* The works on resident resources, written once for every contender. A contender is a class with these:
 *
 *     Cache(Kind kind)
 *     void load(const std::string &name, uint32_t number)   makes data_of(number) resident, and holds it
 *     Reference acquire(const Key &key)                     releases when it ends; its get() gives the Data
 *     void churn(const std::string &name)                   for acquire_under_churn: loads one more, and evicts it
 */
#ifndef BENCH_CACHES_HPP
#define BENCH_CACHES_HPP

#include "trial.hpp"

#include <atomic>
#include <cstdio>

namespace bench
{

constexpr size_t hits_a_pass = 250000;

/* A resource's own bytes, which are not bookkeeping. */
struct Data {
    uint64_t number, check;
};

inline Data data_of(uint32_t number)
{
    return {number, number * UINT64_C(0x9e3779b97f4a7c15)};
}

/* Each dependent resource holds one other, which all share. */
enum class Kind { plain, dependent, finalized };

inline Kind kind_of(const Options &options)
{
    std::string kind = options.text("kind", "plain");
    require(kind == "plain" || kind == "dependent" || kind == "finalized", "kind is plain, dependent or finalized");
    return kind == "plain" ? Kind::plain : kind == "dependent" ? Kind::dependent : Kind::finalized;
}

/* Names have 40 characters, with the resource's number at this place. */
constexpr size_t number_in_name = 29;

inline std::vector<std::string> make_names(size_t first, size_t count, bool mixed_case = false)
{
    std::vector<std::string> names;
    names.reserve(count);
    for (size_t number = first; number < first + count; number++) {
        char name[64];
        std::snprintf(name, sizeof name,
                      mixed_case ? "Textures/World_%02zu/Props/Rock_%07zu.PNG"
                                 : "textures/world_%02zu/props/rock_%07zu.png",
                      number % 61, number);
        names.emplace_back(name);
    }
    return names;
}

inline std::vector<std::string> resident_names(const Options &options)
{
    return make_names(0, options.number("resident", 60000), options.number("mixed_case", 0));
}

template <class Cache> void load_all(Cache &cache, const std::vector<std::string> &names)
{
    for (uint32_t number = 0; number < names.size(); number++)
        cache.load(names[number], number);
}

template <class Cache, class Key> void report_digest(Cache &cache, const std::vector<Key> &keys)
{
    Digest digest;
    for (size_t number = 0; number < keys.size(); number++) {
        auto reference = cache.acquire(keys[number]);
        require(reference.get(), "a resident resource was not found");
        digest.add(number, static_cast<const Data *>(reference.get()), sizeof(Data));
    }
    digest.report();
}

template <class Cache, class Key>
void acquire_each(Cache &cache, const std::vector<Key> &keys, const std::vector<uint32_t> &order)
{
    for (uint32_t number : order) {
        auto reference = cache.acquire(keys[number]);
        use(static_cast<bool>(reference));
    }
}

/* The wall time of an acquire and a release, in random order, over the hits of all threads together. */
template <class Cache, class Key> void time_hits(const Options &options, Cache &cache, const std::vector<Key> &keys)
{
    size_t threads = options.number("threads", 1);
    std::vector<std::vector<uint32_t>> orders;
    for (size_t thread = 0; thread < threads; thread++)
        orders.push_back(random_numbers(hits_a_pass, keys.size(), thread));
    if (threads == 1) {
        report("ns", best_seconds_of(options, [&] { acquire_each(cache, keys, orders[0]); }) * 1e9 / hits_a_pass);
    } else {
        /* All passes count: the best would be one in which the threads happened not to meet. */
        size_t passes = options.number("passes", 4);
        double seconds = seconds_on_threads(threads, [&](size_t thread) {
            for (size_t pass = 0; pass < passes; pass++)
                acquire_each(cache, keys, orders[thread]);
        });
        report("ns", seconds * 1e9 / static_cast<double>(threads * passes * hits_a_pass));
    }
    report_digest(cache, keys);
}

template <class Cache> void acquire_by_name(const Options &options)
{
    std::vector<std::string> names = resident_names(options);
    Cache cache(Kind::plain);
    load_all(cache, names);
    time_hits(options, cache, names);
}

/* With keys that cache.key_of(name) has made beforehand. */
template <class Cache> void acquire_by_key(const Options &options)
{
    std::vector<std::string> names = resident_names(options);
    Cache cache(Kind::plain);
    load_all(cache, names);
    std::vector<decltype(cache.key_of(names[0]))> keys;
    keys.reserve(names.size());
    for (const std::string &name : names)
        keys.push_back(cache.key_of(name));
    time_hits(options, cache, keys);
}

/* Hits on one thread, while the main one loads and evicts as fast as it can. */
template <class Cache> void acquire_under_churn(const Options &options)
{
    std::vector<std::string> names = resident_names(options), passing = make_names(names.size(), 4096);
    std::vector<uint32_t> order = random_numbers(hits_a_pass, names.size(), 0);
    Cache cache(Kind::plain);
    load_all(cache, names);
    size_t passes = options.number("passes", 4), churned = 0;
    std::atomic<bool> hitting{true};
    double seconds = seconds_on_threads(2, [&](size_t thread) {
        if (thread == 0) {
            while (hitting)
                cache.churn(passing[churned++ % passing.size()]);
            return;
        }
        for (size_t pass = 0; pass < passes; pass++)
            acquire_each(cache, names, order);
        hitting = false;
    });
    report("ns", seconds * 1e9 / static_cast<double>(passes * hits_a_pass));
    report("churn_ns", seconds * 1e9 / static_cast<double>(churned));
    report_digest(cache, names);
}

/* From a handle that is kept to its data. read(handle) gives the number in it. */
template <class Handle, class Read>
void time_gets(const Options &options, const std::vector<Handle> &handles, Read read)
{
    std::vector<uint32_t> order = random_numbers(hits_a_pass, handles.size(), 0);
    uint64_t total = 0;
    double seconds = best_seconds_of(options, [&] {
        uint64_t sum = 0;
        for (uint32_t number : order)
            sum += read(handles[number]);
        total = sum;
    });
    report("ns", seconds * 1e9 / hits_a_pass);
    Digest digest;
    digest.add(0, &total, sizeof total);
    digest.report();
}

/* How much the heap grows for each resource, less its Data. */
template <class Cache> void bookkeeping(const Options &options)
{
    std::vector<std::string> names = resident_names(options);
    Cache cache(kind_of(options));
    size_t before = heap_bytes();
    load_all(cache, names);
    report("B", static_cast<double>(heap_bytes() - before) / static_cast<double>(names.size()) - sizeof(Data));
    report_digest(cache, names);
}

} // namespace bench

#endif
