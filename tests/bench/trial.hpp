/* What the programs of `tests/run bench` share. One process is one round of one work by one contender:
 *
 *     bench_resmgr acquire resident=60000 threads=2
 *
 * It prints its figures, and a digest of the bytes that it got, as lines of a name and a value. */
#ifndef BENCH_TRIAL_HPP
#define BENCH_TRIAL_HPP

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench
{

class Options
{
public:
    Options(char **first, char **last);
    /* With no fallback, the option is required. */
    std::string text(const std::string &key, const char *fallback = nullptr) const;
    size_t number(const std::string &key, size_t fallback) const;

private:
    std::map<std::string, std::string> values;
};

using Works = std::map<std::string, void (*)(const Options &)>;

/* A program's main. It adds the work "version", which prints that text. */
int run(int argc, char **argv, const std::string &version, const Works &works);

/* Ends the round as a failure unless the condition holds. */
[[noreturn]] void fail(const std::string &why);
inline void require(bool condition, const char *why)
{
    if (!condition)
        fail(why);
}

void report(const char *figure, double value);

/* Of numbered items, in any order. */
class Digest
{
public:
    void add(size_t item, const void *bytes, size_t size);
    void report(const char *name = "digest") const;

private:
    uint64_t sum = 0;
};

template <class Work> double seconds_of(Work &&work)
{
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/* The seconds of the fastest of option "passes" runs. */
template <class Work> double best_seconds_of(const Options &options, Work &&work)
{
    double best = seconds_of(work);
    for (size_t pass = options.number("passes", 5); pass > 1; pass--)
        best = std::min(best, seconds_of(work));
    return best;
}

/* Runs work(0) here and the rest on threads of their own, from one moment on. Returns the seconds until all ended. */
double seconds_on_threads(size_t threads, const std::function<void(size_t thread)> &work);

/* Makes the compiler produce a value that nothing else uses. */
template <class Value> void use(Value value)
{
    [[maybe_unused]] volatile Value sink = value;
}

/* Numbers below a bound: the same in every program, for one seed. */
std::vector<uint32_t> random_numbers(size_t count, size_t bound, size_t seed);

/* What the process holds of malloc's memory, with its headers and rounding. */
size_t heap_bytes();

} // namespace bench

#endif
