# The bindings for other languages, written against the public API.
