/* The standard library as a peer: a map of shared pointers behind a mutex, weak pointers, and malloc. */
#include "caches.hpp"
#include "churn.hpp"

#include <cstdlib>
#include <gnu/libc-version.h>
#include <memory>
#include <mutex>
#include <unordered_map>

using namespace bench;

namespace
{

struct Dependent : Data {
    std::shared_ptr<Data> dependency;
};

class Map
{
public:
    explicit Map(Kind kind) : shared(kind == Kind::dependent ? std::make_shared<Data>() : nullptr)
    {
    }

    void load(const std::string &name, uint32_t number)
    {
        std::shared_ptr<Data> data = shared ? std::make_shared<Dependent>(Dependent{data_of(number), shared})
                                            : std::make_shared<Data>(data_of(number));
        std::lock_guard lock(mutex);
        resources.emplace(name, std::move(data));
    }

    std::shared_ptr<Data> acquire(const std::string &name)
    {
        std::lock_guard lock(mutex);
        auto found = resources.find(name);
        return found == resources.end() ? nullptr : found->second;
    }

    void churn(const std::string &name)
    {
        load(name, 0);
        std::lock_guard lock(mutex);
        resources.erase(name);
    }

private:
    std::mutex mutex;
    std::unordered_map<std::string, std::shared_ptr<Data>> resources;
    std::shared_ptr<Data> shared;
};

void get(const Options &options)
{
    std::vector<std::string> names = resident_names(options);
    Map map(Kind::plain);
    load_all(map, names);
    std::vector<std::weak_ptr<Data>> handles;
    handles.reserve(names.size());
    for (const std::string &name : names)
        handles.emplace_back(map.acquire(name));
    time_gets(options, handles, [](const std::weak_ptr<Data> &handle) { return handle.lock()->number; });
}

void allocate(const Options &options)
{
    churn_blocks(
        options, [](size_t size) { return std::malloc(size); }, [](void *block, size_t) { std::free(block); });
}

} // namespace

int main(int argc, char **argv)
{
    return run(argc, argv, std::string("the C++ library of " BENCH_COMPILER ", glibc ") + gnu_get_libc_version(),
               {{"acquire", acquire_by_name<Map>},
                {"acquire_under_churn", acquire_under_churn<Map>},
                {"get", get},
                {"bookkeeping", bookkeeping<Map>},
                {"allocate", allocate}});
}
