#include <stdlib.h>
#define TUNE(name, preset) \
    ({ \
        static int v_ = -99999; \
        if (v_ == -99999) { \
            const char *e_ = getenv("S_" name); \
            v_ = e_ ? atoi(e_) : (preset); \
        } \
        v_; \
    })
