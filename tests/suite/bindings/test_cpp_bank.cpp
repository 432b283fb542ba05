/* The C++ header's banks and groups. It is built with -fno-exceptions -fno-rtti. */
#include "cpp_fixture.hpp"

using resmgr::Any;
using resmgr::Bank;
using resmgr::Group;
using resmgr::Load;
using resmgr::View;

struct Sealed {
    long seal = 7;
};

struct Letter : Sealed, Note {
};

template <> struct resmgr::Resource<Letter> {
    static constexpr const char *name = "letter";
    using Base = Note;
};

static std::string contents_of(const Bank<Note> &bank)
{
    std::string contents;
    for (Group<Note> group : bank) {
        contents += std::string(group.name()) + ":";
        for (View<Note> note : group)
            contents += " " + note->text;
        contents += ";";
    }
    return contents;
}

static void loops_visit_groups_and_members_in_order_whatever_their_derived_type(void **state)
{
    World world(state);
    assert_ok(world.manager.register_loader<Letter>(nullptr, [](Load<Letter> &) { return Letter{{}, {"dear"}}; }));
    Bank<Note> bank(world.manager, "notes");
    Group<Note> read = bank.create_group("read");
    assert_true(bank.create_group("empty") && !bank.create_group("READ"));
    assert_ok(read.load_glob("*.note"));
    View<Letter> letter = read.load<Letter>("a.note");
    assert_ok(read.add(world.manager.adopt(std::make_unique<Note>(Note{"made"}))));
    assert_ok(read.wait());

    assert_true(read.progress().fraction == 1 && read.size() == 4 && letter->seal == 7);
    assert_string_equal(contents_of(bank).c_str(), "read: alpha beta dear made;empty:;");
}

static void a_loop_may_move_and_remove_what_it_runs_over(void **state)
{
    World world(state);
    Bank<Note> bank(world.manager, "notes");
    Group<Note> unread = bank.create_group("unread"), read = bank.create_group("read");
    assert_ok(unread.load_glob("*.note"));
    assert_ok(unread.wait());
    for (View<Note> note : unread)
        assert_ok(unread.move_to(read, note));
    assert_string_equal(contents_of(bank).c_str(), "unread:;read: alpha beta;");

    for (View<Note> note : read)
        assert_ok(read.remove(note));
    for (Group<Note> group : bank)
        assert_ok(group.destroy());
    assert_string_equal(contents_of(bank).c_str(), "");
    assert_int_equal(world.manager.collect(), 2);
}

static void a_bank_lets_go_of_its_members_when_its_last_owner_goes(void **state)
{
    World world(state);
    Bank<Note> kept;
    View<Note> note;
    {
        Bank<Note> first(world.manager, "notes");
        note = first.create_group("all").load("a.note");
        assert_false(static_cast<bool>(Bank<Note>(world.manager, "notes")));
        kept = std::move(first);
    }
    Group<Note> group = kept.find_group("all");
    assert_int_equal(note.refcount(), 1);
    kept = Bank<Note>();
    assert_int_equal(note.refcount(), 0);
    assert_result(group.wait(), RM_ERR_STALE);
    assert_true(!(group.begin() != group.end()) && !(kept.begin() != kept.end()));
}

static void a_saved_bank_loads_as_its_own_type_only(void **state)
{
    World world(state);
    std::string path = scratch_path(world.f->folder, "notes.bank");
    Bank<Note> bank(world.manager, "notes");
    Group<Note> group = bank.create_group("all");
    rm_locator locator = group.locator_of(group.load("b.note"));
    assert_ok(bank.save(path));
    bank.reset();

    assert_false(static_cast<bool>(Bank<rm_text>::load(world.manager, path)));
    assert_contains(rm_last_message(), "bank of text");
    bank = Bank<Note>::load(world.manager, path);
    assert_ok(bank.find_group("all").wait());
    assert_string_equal(bank.locate(locator)->text.c_str(), "beta");
    assert_true(Bank<rm_text>(world.manager, "texts").locate(locator).is_null());
}

static void a_bank_of_any_type_gives_each_member_as_its_own(void **state)
{
    World world(state);
    std::string path = scratch_path(world.f->folder, "level.bank"), notes;
    assert_ok(world.manager.register_loader<Letter>(nullptr, [](Load<Letter> &) { return Letter{{}, {"dear"}}; }));
    Bank<Any> bank(world.manager, "level");
    Group<Any> group = bank.create_group("all");
    assert_ok(group.load_glob("*.note"));
    assert_ok(group.add(world.manager.acquire<Letter>("a.note")));
    rm_locator text = group.locator_of(group.load<rm_text>("b.note"));
    assert_ok(bank.save(path));
    bank.reset();

    assert_false(static_cast<bool>(Bank<Note>::load(world.manager, path)));
    bank = Bank<Any>::load(world.manager, path);
    assert_ok(bank.find_group("all").wait());
    for (View<Any> member : bank.find_group("all"))
        notes += member.as<Note>() ? member.as<Note>()->text + " " : "-";
    assert_string_equal(notes.c_str(), "alpha beta dear -");
    assert_true(bank.locate(text) && bank.locate(text).as<rm_text>().ready());
}

static void a_loop_with_no_memory_says_so_in_the_log(void **state)
{
    World world(state);
    Bank<Note> bank(world.manager, "notes");
    bank.create_group("all");
    counting_allocator_refuse(&world.f->memory, 0, 1);
    assert_string_equal(contents_of(bank).c_str(), "");
    assert_logged(&world.f->log, "no memory");
}

int main()
{
    const CMUnitTest tests[] = {
        WITH_EACH_MANAGER(loops_visit_groups_and_members_in_order_whatever_their_derived_type),
        WITH_EACH_MANAGER(a_loop_may_move_and_remove_what_it_runs_over),
        WITH_EACH_MANAGER(a_bank_lets_go_of_its_members_when_its_last_owner_goes),
        WITH_EACH_MANAGER(a_saved_bank_loads_as_its_own_type_only),
        WITH_EACH_MANAGER(a_bank_of_any_type_gives_each_member_as_its_own),
        WITH_MANAGER(a_loop_with_no_memory_says_so_in_the_log),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
