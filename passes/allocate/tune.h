/* TEMPORARY */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#define TUNE(name, preset) \
    ({ \
        static double v_; \
        static int k_; \
        if (!k_) { \
            const char *e_ = getenv("T_" #name); \
            v_ = e_ ? atof(e_) : (preset); \
            k_ = 1; \
        } \
        v_; \
    })
#define TRACE(...) (TUNE(trace, 0) ? fprintf(stderr, __VA_ARGS__) : 0)
