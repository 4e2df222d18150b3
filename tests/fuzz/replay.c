/* Stands in for libFuzzer in an ordinary build: runs a fuzzer once on each file named. */
#include "fuzz.h"

#include <stdlib.h>
#include <sys/stat.h>

static void replay(const char *path) {
    puts(path);
    fflush(stdout);
    struct stat facts;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &facts) != 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    size_t size = (size_t)facts.st_size;
    uint8_t *bytes = malloc(size ? size : 1);
    fuzz_require(bytes && fread(bytes, 1, size, file) == size, "the input can be read");
    fclose(file);
    LLVMFuzzerTestOneInput(bytes, size);
    free(bytes);
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        replay(argv[i]);
    return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
