# The shipped pipeline, and a promise that the build keeps.
include "default";

expect "advance<*": scratch == 0;
