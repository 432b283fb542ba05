# The benchmarks. They are built with the tests, and never run by CTest.
