/* A manager that destroys itself, and knows resource types by their C++ types.
 *
 *     resmgr::Manager manager;
 *     manager.mount_dir("assets");
 *     manager.register_loader<Level>("lvl", [](resmgr::Load<Level> &load) { return Level(load.text()); });
 *     resmgr::Ref<Level> level = manager.acquire<Level>("levels/1.lvl");
 */
#ifndef RESMGR_CPP_MANAGER_HPP
#define RESMGR_CPP_MANAGER_HPP

#include <resmgr/cache.h>
#include <resmgr/cpp/load.hpp>
#include <resmgr/cpp/ref.hpp>
#include <resmgr/mount.h>

#include <atomic>
#include <cstdio>

namespace resmgr
{

template <class T> class Bank;

namespace detail
{

/* Stores a callback, in memory from the manager's allocator, until the manager is destroyed. Null on failure. */
template <class Callback> Callback *keep(rm_manager *rm, Callback callback)
{
    struct Kept {
        Callback callback;
        rm_allocator allocator;
    };
    auto destroy = [](void *data) noexcept {
        rm_allocator allocator = static_cast<Kept *>(data)->allocator;
        static_cast<Kept *>(data)->~Kept();
        allocator.free(data, sizeof(Kept), allocator.user);
    };

    rm_allocator allocator = rm_get_allocator(rm);
    auto give_back = [&](void *block) { allocator.free(block, sizeof(Kept), allocator.user); };
    std::unique_ptr<void, decltype(give_back)> memory(allocator.alloc(sizeof(Kept), alignof(Kept), allocator.user),
                                                      give_back);
    if (!memory) {
        rm_fail(RM_ERR_NO_MEMORY, "there is no memory for a callback");
        return nullptr;
    }
    ::new (memory.get()) Kept{std::move(callback), allocator};
    Kept *kept = static_cast<Kept *>(memory.release());

    char key[48];
    std::snprintf(key, sizeof key, "rm.c++ %p", static_cast<void *>(kept));
    if (rm_attach(rm, key, kept, destroy) == RM_OK)
        return std::addressof(kept->callback);
    destroy(kept);
    return nullptr;
}

} // namespace detail

/* It converts to rm_manager *, so the whole C API takes it. Declare it before the references, so that it outlives
 * them. Moving it leaves them valid. */
class Manager
{
public:
    /* rm_create. If that fails, the manager is null, and so false. */
    Manager() noexcept : rm_(rm_create(nullptr))
    {
    }
    explicit Manager(const rm_config &config) noexcept : rm_(rm_create(&config))
    {
    }
    /* For a manager that C code owns. */
    static Manager borrow(rm_manager *rm) noexcept
    {
        return Manager(rm, false);
    }
    Manager(Manager &&other) noexcept : Manager(std::exchange(other.rm_, nullptr), other.owned_)
    {
    }
    Manager &operator=(Manager &&other) noexcept
    {
        if (this != &other) {
            destroy();
            rm_ = std::exchange(other.rm_, nullptr);
            owned_ = other.owned_;
        }
        return *this;
    }
    ~Manager()
    {
        destroy();
    }

    /* Calls rm_destroy early, and returns how many resources were not released. */
    size_t destroy() noexcept
    {
        size_t unreleased = owned_ ? rm_destroy(rm_) : 0;
        rm_ = nullptr;
        for (auto &known : known_types_)
            known.store(nullptr, std::memory_order_relaxed);
        return unreleased;
    }

    operator rm_manager *() const noexcept
    {
        return rm_;
    }

    /* rm_update, rm_collect and rm_mount_dir. */
    rm_result update(uint32_t time_us) noexcept
    {
        return rm_update(rm_, time_us);
    }
    size_t collect() noexcept
    {
        return rm_collect(rm_);
    }
    rm_mount mount_dir(Name folder, const rm_mount_desc &desc = {}) noexcept
    {
        return rm_mount_dir(rm_, folder, &desc);
    }

    /* rm_pool_create, rm_pool_set_budget and rm_pool_get_stats. */
    rm_pool create_pool(Name name, size_t budget = 0) noexcept
    {
        return rm_pool_create(rm_, name, budget);
    }
    rm_result set_budget(rm_pool pool, size_t budget) noexcept
    {
        return rm_pool_set_budget(rm_, pool, budget);
    }
    rm_pool_stats stats(rm_pool pool) const noexcept
    {
        return rm_pool_get_stats(rm_, pool);
    }

    /* ---- Types and loaders ---- */

    /* T's type, or 0 with RM_ERR_NOT_FOUND if it is neither registered nor built in. Only the first call locks. */
    template <class T> rm_type type() noexcept
    {
        const void *key = &Resource<T>::name;
        for (rm_type type = 1; rm_ && type <= RM_MAX_TYPES; type++) {
            if (known_types_[type - 1].load(std::memory_order_acquire) == key)
                return type;
        }
        rm_type type = detail::find_type<T>(rm_);
        if (type > 0 && type <= RM_MAX_TYPES)
            known_types_[type - 1].store(key, std::memory_order_release);
        return type;
    }

    /* rm_register_type, with the name and base filled in. Needed only to set something in desc, before the type's
     * first loader. */
    template <class T> rm_type register_type(rm_type_desc desc = {}) noexcept
    {
        static_assert(!detail::is_finalized<T>, "a type with a Decoded needs a finalize step");
        return name_and_register<T>(desc);
    }

    /* The same for a type with a Decoded. finalize(Load<T> &, Decoded &) makes the T on the main thread, or on that of
     * desc.queue, and its destructor runs there too. After rm_device_lost, T::device_lost() runs first, if it has one.
     */
    template <class T, class Finalize, class = std::enable_if_t<!std::is_same_v<Finalize, rm_type_desc>>>
    rm_type register_type(Finalize finalize, rm_type_desc desc = {})
    {
        static_assert(detail::is_finalized<T>, "name what the loaders make as Resource<T>::Decoded");
        desc.finalize = detail::Steps::finalize<T, Finalize>;
        desc.dispose = detail::Steps::dispose<T>;
        desc.user = rm_ ? detail::keep(rm_, std::move(finalize)) : nullptr;
        return desc.user || !rm_ ? name_and_register<T>(desc) : 0;
    }

    /* rm_register_loader, which registers T's type too if it needs no finalize step. load(Load<Decoded> &) may run on
     * several threads at once, so it is const. It is destroyed after the manager, so it must not capture a Ref. */
    template <class T, class Loader> rm_result register_loader(rm_loader_desc desc, Loader load)
    {
        desc.type = type_or_register<T>();
        desc.load = detail::Steps::load<detail::Decoded<T>, Loader>;
        desc.unload = detail::Steps::unload<detail::Decoded<T>>;
        desc.user = desc.type ? detail::keep(rm_, std::move(load)) : nullptr;
        return desc.user ? rm_register_loader(rm_, &desc) : rm_last_result();
    }
    /* extensions is like "jpg;jpeg", or null for any file. */
    template <class T, class Loader> rm_result register_loader(Name extensions, Loader load)
    {
        rm_loader_desc desc{};
        desc.extensions = extensions;
        return register_loader<T>(desc, std::move(load));
    }

    /* rm_set_placeholders. The caller owns both, and either may be null. */
    template <class T> rm_result set_placeholders(const T *loading, const T *failed) noexcept
    {
        rm_type found = type_or_register<T>();
        return found ? rm_set_placeholders(rm_, found, detail::to_data(loading), detail::to_data(failed))
                     : rm_last_result();
    }

    /* ---- Resources. A failed load gives a reference whose status says why; a call that fails, a null one. ---- */

    /* rm_acquire, rm_acquire_async and rm_acquire_id. */
    template <class T> Ref<T> acquire(Name name) noexcept
    {
        rm_type found = type<T>();
        return found ? Ref<T>::take(rm_, rm_acquire(rm_, found, name)) : Ref<T>();
    }
    template <class T> Ref<T> acquire_async(Name name) noexcept
    {
        rm_type found = type<T>();
        return found ? Ref<T>::take(rm_, rm_acquire_async(rm_, found, name)) : Ref<T>();
    }
    template <class T> Ref<T> acquire_id(rm_id id) noexcept
    {
        rm_type found = type<T>();
        return found ? Ref<T>::take(rm_, rm_acquire_id(rm_, found, id)) : Ref<T>();
    }
    /* rm_acquire_ex, with the request's type filled in. */
    template <class T> Ref<T> acquire(rm_request request) noexcept
    {
        request.type = type<T>();
        return request.type ? Ref<T>::take(rm_, rm_acquire_ex(rm_, &request)) : Ref<T>();
    }

    /* rm_acquire_ex for a unique copy. */
    template <class T> Unique<T> acquire_unique(rm_request request) noexcept
    {
        request.unique = true;
        return Unique<T>::take(rm_, acquire<T>(request).detach());
    }
    template <class T> Unique<T> acquire_unique(Name name) noexcept
    {
        rm_request request{};
        request.name = name;
        return acquire_unique<T>(request);
    }

    /* rm_adopt, which registers T's type too if need be. On failure the caller's pointer keeps the object. */
    template <class T>
    Unique<T> adopt(std::unique_ptr<T> &&object, Name name = nullptr, size_t bytes = sizeof(T)) noexcept
    {
        rm_type found = type_or_register<T>();
        if (!found)
            return {};
        auto unload = [](void *data, void *) noexcept { std::default_delete<T>()(detail::from_data<T>(data)); };
        rm_handle handle = rm_adopt(rm_, found, name, detail::to_data(object.get()), bytes, unload, nullptr);
        if (!rm_handle_is_null(handle))
            object.release(); /* NOLINT(bugprone-unused-return-value): the manager has the pointer */
        return Unique<T>::take(rm_, handle);
    }

private:
    template <class> friend class Bank;

    Manager(rm_manager *rm, bool owned) noexcept : rm_(rm), owned_(owned)
    {
    }

    /* Like type<T>, but registers a missing type with defaults, unless it needs a finalize step. */
    template <class T> rm_type type_or_register() noexcept
    {
        rm_type found = type<T>();
        if constexpr (!detail::is_finalized<T> && !detail::is_builtin<T>) {
            if (!found)
                found = register_type<T>();
            if (!found && rm_last_result() == RM_ERR_EXISTS) /* another thread was quicker */
                found = type<T>();
        }
        return found;
    }

    template <class T> rm_type name_and_register(rm_type_desc desc) noexcept
    {
        using Base = typename detail::Hierarchy<T>::Base;
        desc.name = Resource<T>::name;
        if constexpr (std::is_void_v<Base>) {
            return rm_register_type(rm_, &desc);
        } else {
            desc.base = type_or_register<Base>();
            return desc.base ? rm_register_type(rm_, &desc) : 0;
        }
    }

    rm_manager *rm_;
    bool owned_ = true;
    /* For each type that has been looked up, the address of its Resource<>::name. */
    std::atomic<const void *> known_types_[RM_MAX_TYPES] = {};
};

} // namespace resmgr

#endif
