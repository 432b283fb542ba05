/* Calls on a large group take time in proportion to what has changed, and give the same answers as on a small one. */
#include "../store/crowd.h"
#include "dice.h"

enum { MEMBERS = 8000, GRAPH = 1500 };

static void write_nodes(const char *word, int number, char commands[COMMANDS_SIZE])
{
    static const char *const kinds[] = {"hard", "optional", "optional", "soft"};
    uint64_t seed = (uint64_t)number;
    if (strcmp(word, "prop") == 0)
        SAY("hard mesh%d", number / 2);
    else if (strcmp(word, "stuck") == 0)
        SAY("stall 1000000000");
    else if (strcmp(word, "broken") == 0 || (strcmp(word, "any") == 0 && roll(&seed, 50) == 0))
        SAY("fail");
    for (int i = 0; strcmp(word, "any") == 0 && i < 2 && number < GRAPH; i++) {
        size_t length = strlen(commands), target = (size_t)number + 1 + roll(&seed, 300);
        (void)snprintf(commands + length, COMMANDS_SIZE - length, "%s%s any%zu", length ? "; " : "",
                       kinds[roll(&seed, 4)], target);
    }
}

static rm_group make_group(world *w, const char *name)
{
    return rm_group_create(w->rm, rm_bank_create(w->rm, name, RM_ANY_TYPE), name);
}

static void destroy(world *w, rm_group group)
{
    assert_ok(rm_bank_destroy(w->rm, rm_group_get_info(w->rm, group).bank));
}

static void fill(world *w, rm_group group, const char *word, int count, const char *suffix)
{
    for (int i = 0; i < count; i++) {
        const char *name = numbered(word, i, suffix);
        assert_false(rm_handle_is_null(rm_group_load(w->rm, group, type_of_name(w, name), name)));
    }
}

static void progress_waits_and_priority_cost_what_has_changed(void **state)
{
    world *w = with_crowd(state, write_nodes);
    rm_group level = make_group(w, "level");
    fill(w, level, "prop", MEMBERS, "");
    assert_int_equal(rm_group_progress(w->rm, level).total, MEMBERS);
    assert_ok(rm_group_set_priority(w->rm, level, 3));
    SHORT_UPDATES_UNTIL(w, rmi_list_empty(&w->rm->banks.prioritizing));
    rm_progress progress = rm_group_progress(w->rm, level);
    while (progress.fraction < 1) {
        float last = progress.fraction;
        for (int step = 0; step < 50; step++)
            rm_work(w->rm);
        assert_work_at_most(w, 500, progress = rm_group_progress(w->rm, level));
        assert_work_at_most(w, 500, rm_group_set_priority(w->rm, level, 3));
        assert_work_at_most(w, 500, rm_group_wait(w->rm, level, 1));
        assert_true(progress.fraction >= last);
    }
    assert_true(progress.total == MEMBERS + MEMBERS / 2 && progress.ready == progress.total);

    rm_group_progress(w->rm, level);
    visit_once(w, "elsewhere");
    assert_work_at_most(w, 0, rm_group_progress(w->rm, level));
    assert_work_at_most(w, 0, rm_group_wait(w->rm, level, 0));
    assert_work_at_most(w, 0, rm_group_set_priority(w->rm, level, 4));
    destroy(w, level);
}

/* What rm_inspect shows of the "any" nodes, from which the test counts a group's resources for itself. */
typedef struct census {
    struct {
        rm_result status;
        int needs[2], need_count;
        bool counted;
    } nodes[GRAPH + 400];
    rm_progress progress;
} census;

static int number_of(const char *name)
{
    return (int)strtol(name + strlen("any"), NULL, 10);
}

static bool note_node(const rm_resource_info *info, void *user)
{
    census *c = user;
    int number = number_of(info->name);
    if (info->references + info->holder_count == 0)
        return true;
    c->nodes[number].status = info->status;
    for (size_t i = 0; i < info->dependency_count; i++) {
        if (info->dependencies[i].kind <= RM_HOLD_OPTIONAL)
            c->nodes[number].needs[c->nodes[number].need_count++] = number_of(info->dependencies[i].name);
    }
    return true;
}

/* A node needs only nodes with higher numbers. */
static void assert_progress_is_exact(world *w, rm_group group)
{
    static census c;
    static rm_handle members[GRAPH];
    memset(&c, 0, sizeof c);
    assert_ok(rm_inspect(w->rm, w->node, note_node, &c));
    for (size_t count = rm_group_handles(w->rm, group, members, GRAPH); count-- > 0;)
        c.nodes[number_of(rm_name(w->rm, members[count]))].counted = true;
    for (size_t i = 0; i < sizeof c.nodes / sizeof *c.nodes; i++) {
        for (int need = 0; c.nodes[i].counted && need < c.nodes[i].need_count; need++)
            c.nodes[c.nodes[i].needs[need]].counted = true;
        c.progress.total += c.nodes[i].counted;
        c.progress.ready += c.nodes[i].counted && c.nodes[i].status == RM_OK;
        c.progress.failed += c.nodes[i].counted && c.nodes[i].status > RM_PENDING;
    }
    rm_progress progress = rm_group_progress(w->rm, group);
    assert_int_equal(progress.total, c.progress.total);
    assert_int_equal(progress.ready, c.progress.ready);
    assert_int_equal(progress.failed, c.progress.failed);
}

static void the_progress_of_a_large_group_stays_exact_through_changes_and_lack_of_memory(void **state)
{
    world *w = with_crowd(state, write_nodes);
    rm_group level = make_group(w, "level");
    fill(w, level, "any", 600, "");
    uint64_t seed = 1;
    for (int round = 0; round < 80; round++) {
        for (size_t moves = roll(&seed, 20); moves > 0; moves--) {
            rm_handle member = rm_group_load(w->rm, level, w->node, numbered("any", (int)roll(&seed, GRAPH), ""));
            if (roll(&seed, 30) == 0)
                assert_ok(rm_reload(w->rm, member));
            if (roll(&seed, 3))
                assert_ok(rm_group_remove(w->rm, level, member));
        }
        for (size_t steps = roll(&seed, 200); steps > 0; steps--)
            rm_update(w->rm, 0);
        if (round % 16 == 0)
            rm_collect(w->rm);
        counting_allocator_refuse(&w->f->memory, roll(&seed, 60), SIZE_MAX);
        rm_progress starved = rm_group_progress(w->rm, level);
        counting_allocator_refuse(&w->f->memory, 0, 0);
        assert_int_equal(starved.fraction == 1, rm_group_wait(w->rm, level, 0) != RM_ERR_TIMEOUT);
        assert_progress_is_exact(w, level);
    }
    destroy(w, level);
}

static void a_wait_takes_the_most_urgent_member_first_and_reports_the_first_failure(void **state)
{
    world *w = with_crowd(state, write_nodes);
    rm_group level = make_group(w, "level");
    fill(w, level, "mesh", 3000, "");
    fill(w, level, "broken", 3, "");
    rm_handle urgent = rm_group_load(w->rm, level, w->node, "urgent");
    assert_ok(rm_set_priority(w->rm, urgent, 9));
    assert_result(rm_group_wait(w->rm, level, 1), RM_ERR_TIMEOUT);
    assert_ok(rm_status(w->rm, urgent));
    assert_result(rm_group_wait(w->rm, level, RM_FOREVER), RM_ERR_CORRUPT);
    assert_contains(rm_last_message(), "broken0");
    destroy(w, level);
}

static void a_new_priority_reaches_all_loads_in_slices_and_spares_those_given_their_own(void **state)
{
    world *w = with_crowd(state, write_nodes);
    rm_group far = make_group(w, "far"), near = make_group(w, "near");
    fill(w, far, "mesh", MEMBERS, "");
    fill(w, near, "tile", 10, "");
    assert_work_at_most(w, 2000, rm_group_set_priority(w->rm, far, -1));
    rm_handle own = rm_group_load(w->rm, far, w->node, numbered("mesh", MEMBERS - 1, ""));
    assert_ok(rm_set_priority(w->rm, own, 0));
    SHORT_UPDATES_UNTIL(w, rm_group_progress(w->rm, near).fraction == 1);
    assert_ok(rm_status(w->rm, own));
    assert_in_range(rm_group_progress(w->rm, far).ready, 1, MEMBERS / 100);
    destroy(w, far);
    destroy(w, near);
}

typedef struct bank_load {
    rm_manager *rm;
    const char *path;
} bank_load;

static void *load_the_bank(void *argument)
{
    const bank_load *load = argument;
    rm_bank_load(load->rm, load->path);
    return NULL;
}

static void a_large_saved_bank_appears_only_once_it_is_whole(void **state)
{
    world *w = with_crowd(state, write_nodes);
    rm_group level = make_group(w, "level");
    fill(w, level, "mesh", MEMBERS, "");
    bank_load load = {w->rm, scratch_path(w->f->folder, "level.rmbank")};
    assert_ok(rm_bank_save(w->rm, rm_group_get_info(w->rm, level).bank, load.path));
    destroy(w, level);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, load_the_bank, &load), 0);
    rm_locator first = {.resource = rm_hash_name("mesh0")};
    WAIT_UNTIL(rm_banks(w->rm, NULL, 0) || rm_bank_find(w->rm, "level").bits || rm_locate(w->rm, first).bits);
    level = rm_group_find(w->rm, rm_bank_find(w->rm, "level"), "level");
    size_t members = rm_group_get_info(w->rm, level).members;
    pthread_join(thread, NULL);
    assert_int_equal(members, MEMBERS);
    destroy(w, level);
}

static void a_wait_gets_past_many_members_that_cannot_finish(void **state)
{
    world *w = with_crowd(state, write_nodes);
    rm_group level = make_group(w, "level");
    fill(w, level, "stuck", 300, ".gpu");
    rm_handle last = rm_group_load(w->rm, level, w->node, "last");
    WAIT_UNTIL(rm_group_wait(w->rm, level, 500) == RM_ERR_TIMEOUT && rm_status(w->rm, last) == RM_OK);
    destroy(w, level);
}

static void destroying_a_large_group_releases_its_members_in_slices(void **state)
{
    world *w = with_crowd(state, write_nodes);
    assert_ok(rm_set_keep_ms(w->rm, RM_ANY_TYPE, RM_KEEP_NONE));
    rm_group level = make_group(w, "level");
    fill(w, level, "prop", 20000, "");
    assert_ok(rm_group_wait(w->rm, level, RM_FOREVER));
    assert_true(rm_group_progress(w->rm, level).fraction == 1);
    rm_bank bank = rm_group_get_info(w->rm, level).bank;
    assert_work_at_most(w, BOUNDED_WORK, rm_group_destroy(w->rm, level));
    assert_logged(&w->f->log, "too large");
    assert_result(rm_group_progress(w->rm, level).result, RM_ERR_STALE);
    SHORT_UPDATES_UNTIL(w, w->live == 0);
    assert_ok(rm_bank_destroy(w->rm, bank));
}

static void members_that_are_yet_to_be_released_count_as_released(void **state)
{
    world *w = with_crowd(state, write_nodes);
    rm_group level = make_group(w, "level");
    fill(w, level, "mesh", MEMBERS, "");
    rm_handle broken = take(w, "broken0"), kept = take(w, "kept");
    rm_handle adopted = rm_adopt(w->rm, w->part, "adopted", w, 0, NULL, NULL);
    assert_ok(rm_group_add_many(w->rm, level, (rm_handle[]){broken, kept, adopted}, 3));
    assert_true(rm_release(w->rm, broken) == RM_OK && rm_release(w->rm, adopted) == RM_OK);
    destroy(w, level);

    assert_int_equal(rm_refcount(w->rm, kept), 1);
    rm_handle retried = take_async(w, "broken0"), again = rm_adopt(w->rm, w->part, "adopted", w, 0, NULL, NULL);
    assert_true(retried.bits != broken.bits && again.bits != 0);
    assert_true(rm_release(w->rm, retried) == RM_OK && rm_release(w->rm, again) == RM_OK);
    while (rm_work(w->rm))
        continue;
    assert_int_equal(w->live, 1); /* no queued load has run */
    assert_int_equal(rm_get_stats(w->rm, RM_ANY_TYPE).referenced, 1);
    assert_ok(rm_release(w->rm, kept));
}

static void a_long_addition_that_fails_at_its_end_adds_nothing(void **state)
{
    enum { COUNT = 2000 };
    static rm_handle handles[COUNT + 1];
    world *w = *state;
    rm_group level = make_group(w, "level");
    for (int i = 0; i < COUNT; i++)
        handles[i] = rm_adopt(w->rm, w->part, NULL, w, 0, NULL, NULL);
    assert_ok(rm_group_add(w->rm, level, handles[COUNT / 2]));
    assert_result(rm_group_add_many(w->rm, level, handles, COUNT + 1), RM_ERR_STALE);
    rm_handle member;
    assert_int_equal(rm_group_handles(w->rm, level, &member, 1), 1);
    assert_int_equal(member.bits, handles[COUNT / 2].bits);
    for (int i = 0; i < COUNT; i++)
        assert_ok(rm_release(w->rm, handles[i]));
    destroy(w, level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(progress_waits_and_priority_cost_what_has_changed, 0),
        IN_WORLD(the_progress_of_a_large_group_stays_exact_through_changes_and_lack_of_memory, 0),
        IN_WORLD(a_wait_takes_the_most_urgent_member_first_and_reports_the_first_failure, 0),
        IN_WORLD(a_new_priority_reaches_all_loads_in_slices_and_spares_those_given_their_own, 0),
        IN_WORLD(a_large_saved_bank_appears_only_once_it_is_whole, 0),
        IN_WORLD(a_wait_gets_past_many_members_that_cannot_finish, 0),
        IN_WORLD(destroying_a_large_group_releases_its_members_in_slices, 0),
        IN_WORLD(members_that_are_yet_to_be_released_count_as_released, 0),
        IN_WORLD(a_long_addition_that_fails_at_its_end_adds_nothing, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
