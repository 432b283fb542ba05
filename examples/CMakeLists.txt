# The examples. Each is built as a host would build it: with the public headers only.
