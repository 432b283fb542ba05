# One line a program of threaded stress; ../CMakeLists.txt explains resmgr_test.
