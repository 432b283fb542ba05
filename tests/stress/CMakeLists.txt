# One line a program of threaded stress; ../CMakeLists.txt explains resmgr_test.
resmgr_test(test_allocators.c)
resmgr_test(test_live_editing.c)
resmgr_test(test_branch_switch.c)
resmgr_test(test_archives.c NEEDS ZIP LINK test_archives)
resmgr_test(test_downloads.c NEEDS DOWNLOADS)
resmgr_test(test_graphs.c)
resmgr_test(test_groups.c)
resmgr_test(test_hits.c)

set(model_files audit.c audit_contents.c audit_holds.c census.c events.c files.c game.c journal.c moves_banks.c
    moves_data.c moves_files.c moves_frames.c moves_references.c moves_saving.c moves_tools.c pools.c predictions.c rest.c
    soak.c subjects.c things.c)
list(TRANSFORM model_files PREPEND model/)
resmgr_test(model/test_model.c ${model_files} LINK $<TARGET_NAME_IF_EXISTS:test_archives>)
