/* What the tests of the C++ header share. cmocka has a macro called fail, so they write (load.fail)(...). */
#ifndef CPP_FIXTURE_HPP
#define CPP_FIXTURE_HPP

#include <resmgr/resmgr.hpp>

#include <atomic>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "support.h"

/* A member that counts its owner's constructions and destructions. */
struct Counted {
    static inline std::atomic<int> alive = 0;

    Counted() noexcept
    {
        alive++;
    }
    Counted(const Counted &) noexcept
    {
        alive++;
    }
    ~Counted()
    {
        alive--;
    }
};

struct Note {
    std::string text;
    Counted counted = {};
};

RM_DECLARE_RESOURCE(Note, "note");

inline Note load_note(resmgr::Load<Note> &load)
{
    return Note{std::string(load.text())};
}

/* The fixture's manager, with a loader for a.note ("alpha") and b.note ("beta"). When it goes, the test must have left
 * no reference, and each object that was constructed must have been destroyed. */
struct World {
    fixture *f;
    resmgr::Manager manager;
    int alive_before = Counted::alive;

    explicit World(void **state) : f(static_cast<fixture *>(*state)), manager(resmgr::Manager::borrow(f->rm))
    {
        scratch_write_text(f->folder, "a.note", "alpha");
        scratch_write_text(f->folder, "b.note", "beta");
        assert_ok(manager.register_loader<Note>("note", load_note));
    }
    ~World()
    {
        assert_int_equal(rm_destroy(std::exchange(f->rm, nullptr)), 0);
        assert_int_equal(Counted::alive, alive_before);
    }
};

#endif
