# The shipped pipeline, and a promise that the build keeps.
include "default";

expect "smooth<*": scratch == 0;
