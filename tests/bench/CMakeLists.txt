# The benchmarks. They are built with the tests, and never run by CTest.
resmgr_program(bench_hot_reload bench_hot_reload.c)
resmgr_internal(bench_hot_reload)
target_link_libraries(bench_hot_reload PRIVATE test_support)
resmgr_program(bench_budget_walk bench_budget_walk.c)
resmgr_internal(bench_budget_walk)
