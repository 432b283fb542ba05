/* Self-registering loaders, so that no central file has to name them all.
 *
 *     static const resmgr::Enlisted levels([](resmgr::Manager &manager) {
 *         return manager.register_loader<Level>("lvl", load_level);
 *     });
 *
 *     resmgr::Enlisted::apply_all(manager); // in main
 *
 * Their list is the library's one global. A linker drops a file of a static library that nothing refers to, and its
 * Enlisted with it: link such a library whole, or as objects.
 */
#ifndef RESMGR_CPP_ENLISTED_HPP
#define RESMGR_CPP_ENLISTED_HPP

#include <resmgr/cpp/manager.hpp>

namespace resmgr
{

/* Thread: the list has no lock. Make and destroy these only while no other thread uses it, as static objects do. */
class Enlisted
{
public:
    using Apply = rm_result (*)(Manager &manager);

    template <class Function> explicit Enlisted(Function apply) noexcept : apply_(apply)
    {
        *link_to(nullptr) = this;
    }
    Enlisted(const Enlisted &) = delete;
    Enlisted &operator=(const Enlisted &) = delete;
    ~Enlisted()
    {
        *link_to(this) = next_;
    }

    /* Applies each, in the order of their construction, and stops at the first that fails. */
    static rm_result apply_all(Manager &manager)
    {
        rm_result result = RM_OK;
        for (const Enlisted *each = first_; each && result == RM_OK; each = each->next_)
            result = each->apply_(manager);
        return result;
    }

private:
    static const Enlisted **link_to(const Enlisted *wanted) noexcept
    {
        const Enlisted **link = &first_;
        while (*link != wanted)
            link = &(*link)->next_;
        return link;
    }

    /* Constant-initialised, and so ready before any constructor runs. */
    static inline const Enlisted *first_ = nullptr;

    Apply apply_;
    mutable const Enlisted *next_ = nullptr;
};

} // namespace resmgr

#endif
