/* EnTT's resource_cache as a peer. It is not safe across threads, and is given no lock. */
#include "caches.hpp"

#include <entt/config/version.h>
#include <entt/core/hashed_string.hpp>
#include <entt/resource/cache.hpp>

using namespace bench;

namespace
{

struct Dependent : Data {
    entt::resource<Data> dependency;
};

struct Loader {
    using result_type = std::shared_ptr<Data>;

    result_type operator()(uint32_t number, const entt::resource<Data> &dependency) const
    {
        if (dependency)
            return std::make_shared<Dependent>(Dependent{data_of(number), dependency});
        return std::make_shared<Data>(data_of(number));
    }
};

class Cache
{
public:
    struct Reference : entt::resource<Data> {
        const Data *get() const
        {
            return handle().get();
        }
    };

    explicit Cache(Kind kind) : shared(kind == Kind::dependent ? std::make_shared<Data>() : nullptr)
    {
    }

    static entt::id_type key_of(const std::string &name)
    {
        return entt::hashed_string::value(name.data(), name.size());
    }

    void load(const std::string &name, uint32_t number)
    {
        require(cache.load(key_of(name), number, shared).second, "two names have one 32-bit hash");
    }

    Reference acquire(entt::id_type key)
    {
        return {cache[key]};
    }

    Reference acquire(const std::string &name)
    {
        return acquire(key_of(name));
    }

private:
    entt::resource_cache<Data, Loader> cache;
    entt::resource<Data> shared;
};

} // namespace

int main(int argc, char **argv)
{
    return run(argc, argv, "EnTT " ENTT_VERSION,
               {{"acquire", acquire_by_name<Cache>},
                {"acquire_id", acquire_by_key<Cache>},
                {"bookkeeping", bookkeeping<Cache>}});
}
