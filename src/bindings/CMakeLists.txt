# The bindings for other languages, written against the public API.
add_subdirectory(lua)

# The Python package, which finds the shared library two folders above itself.
if(RESMGR_SHARED AND RESMGR_INSTALL)
    set(RESMGR_PYTHON_INSTALL_DIR ${CMAKE_INSTALL_LIBDIR}/python CACHE STRING "Where to install the Python package")
    install(FILES resmgr/__init__.py resmgr/_calls.py resmgr/_native.py resmgr/_pools.py
        resmgr/_stream.py resmgr/_values.py resmgr/py.typed
        DESTINATION ${RESMGR_PYTHON_INSTALL_DIR}/resmgr)
endif()
