# The resmgr command, written against the public API.
