/* Runs gfx9 machine code on the CPU, strictly. What each instruction computes is read from
 * targets/isa; this library supplies the waves, the memory and the checks.
 *
 * Map the code object and the buffers into an exec_memory, make an exec_program of the code, and
 * hand both to exec_run. */
#ifndef GCN_EXECUTOR_H
#define GCN_EXECUTOR_H

#include <gcnpipe/target.h>

#define EXEC_LANES 64
#define EXEC_PAGE_BYTES 4096U
#define EXEC_DESCRIPTOR_BYTES 64U
#define EXEC_TEXT_BYTES 200U

/* Regions lie below this address. Above it are the kernel's arguments, the dispatch packet, the
 * queue, and the apertures through which flat instructions reach LDS and scratch memory. */
#define EXEC_ADDRESS_LIMIT UINT64_C(0x7f0000000000)
#define EXEC_QUEUE_ADDRESS (EXEC_ADDRESS_LIMIT + 0x1000)
#define EXEC_SHARED_APERTURE UINT64_C(0x1000000000000)
#define EXEC_PRIVATE_APERTURE UINT64_C(0x2000000000000)

/* ---- Global memory (memory.c) */

typedef struct exec_memory exec_memory;

/* Fills the page at `address` when it is first touched. Any thread may call it. */
typedef void exec_page_filler(uint8_t *page, uint64_t address, void *data);

/* Arguments that overlap are pointers into one region. */
typedef struct exec_region {
    const char *name; /* for messages, such as "argument 2"; borrowed */
    uint64_t address, size;
    /* The contents, borrowed and changed in place. If NULL, the region may be of any size and
     * takes memory only for the pages that are touched; it must begin on a page. */
    uint8_t *bytes;
    exec_page_filler *fill; /* for such a region; NULL gives zeros */
    void *fill_data;
    bool read_only;
} exec_region;

/* A kernel that touches more than `page_limit` generated pages is stopped. 0 is no limit. */
exec_memory *exec_memory_create(uint64_t page_limit);
void exec_memory_free(exec_memory *memory);
/* False if the region overlaps another or passes EXEC_ADDRESS_LIMIT. */
bool exec_memory_map(exec_memory *memory, const exec_region *region);
/* False unless one region holds all the bytes. */
bool exec_memory_read(exec_memory *memory, uint64_t address, void *bytes, size_t size);
/* Visits the generated pages that a kernel stored to, in order of address. */
typedef void exec_page_visitor(const uint8_t *page, uint64_t address, void *data);
void exec_memory_visit_written(exec_memory *memory, exec_page_visitor *visit, void *data);

/* ---- Code (program.c) */

/* Machine code, decoded as it is reached. Any number of launches may share it. */
typedef struct exec_program exec_program;

/* `code` is the executable segment, which lies at `address`; it is borrowed. Fails if LLVM's
 * library or the description of the instructions cannot be loaded. */
gcn_status exec_program_create(exec_program **out, gcn_context *context, const gcn_target *target,
                               const uint8_t *code, uint64_t address, size_t size);
void exec_program_free(exec_program *program);
/* The size in bytes of the instruction at `pc`, and its text. 0 if there is none. */
uint32_t exec_program_disassemble(exec_program *program, uint64_t pc, char text[EXEC_TEXT_BYTES]);

/* ---- Watching a run */

typedef enum exec_space { EXEC_GLOBAL, EXEC_LDS, EXEC_SCRATCH, EXEC_IMAGE } exec_space;

/* The lanes that run an instruction. Lane L is work-item `wave * EXEC_LANES + L` of its group. */
typedef struct exec_site {
    uint64_t pc;
    uint64_t group; /* x varies fastest */
    uint32_t wave;
    uint32_t barriers; /* how many this wave has passed */
    uint64_t lanes;    /* a scalar instruction has exec here, and the same values in every lane */
} exec_site;

enum { EXEC_LANE_DWORDS = 4 }; /* the most that one lane moves */

/* An atomic operation is a store of the value that it leaves. An image has no layout here: the
 * address is a hash of its descriptor and the coordinates, and a load gives a hash of that. */
typedef struct exec_access {
    exec_site site;
    exec_space space;
    bool scalar, atomic;
    uint64_t poisoned;                  /* the lanes whose address is poison */
    uint32_t bytes;                     /* for each lane */
    const uint64_t *addresses;          /* by lane; in scratch, from the lane's own first byte */
    const uint32_t (*data)[EXEC_LANES]; /* of a store: data[dword][lane] */
    uint64_t poisoned_data[EXEC_LANE_DWORDS]; /* by dword, the lanes that store poison */
} exec_access;

/* The operands of a v_cmp or s_cmp, as it compares them: after their modifiers. */
typedef struct exec_comparison {
    exec_site site;
    bool scalar;
    bool is_equality;             /* of integers, or its negation */
    uint64_t poisoned;            /* the lanes in which either is poison */
    const uint64_t *left, *right; /* by lane */
} exec_comparison;

/* Each may be NULL. They are called from all the threads of a launch. */
typedef struct exec_observer {
    void (*load)(const exec_access *access, void *data);
    void (*store)(const exec_access *access, void *data);
    void (*compare)(const exec_comparison *comparison, void *data);
    void (*group_done)(uint64_t group, void *data);
    void *data;
} exec_observer;

/* ---- Launches (launch.c) */

typedef struct exec_launch {
    exec_program *program;
    exec_memory *memory;         /* with the code object's segments mapped */
    uint64_t descriptor_address; /* of the symbol NAME.kd */
    const uint8_t *kernarg;      /* the whole segment, with the hidden arguments filled in */
    uint32_t kernarg_size;
    uint32_t groups[3], workgroup[3]; /* each at least 1 */
    uint32_t dynamic_lds;             /* bytes behind the descriptor's own */
    uint32_t dynamic_stack; /* bytes for each lane, added if the descriptor asks for a stack */
    /* Runs only `group_count` groups from `first_group` on. A count of 0 is all the rest. */
    uint64_t first_group, group_count;

    uint64_t poison_seed; /* chooses what registers, LDS and scratch hold at the start */
    bool allow_poison;    /* lets such a value reach an address or a branch */
    uint64_t step_limit;  /* instructions for each wave; 0 is no limit */
    uint32_t threads;     /* with 0 or 1, groups run in order and the run is deterministic */
    exec_observer observer;
    /* NULL, or a byte for each dword of the code: set to 1 where an instruction that ran begins. */
    uint8_t *coverage;
} exec_launch;

/* Wave instructions, summed over the waves. `scratch_dwords` counts the dwords that one lane moves
 * in each instruction that reaches scratch memory. */
typedef struct exec_counters {
    uint64_t valu, salu, mfma, lds, vmem, smem, scratch_dwords;
    uint64_t steps; /* all instructions */
} exec_counters;

typedef enum exec_fault_kind {
    EXEC_NO_FAULT,
    EXEC_BAD_LAUNCH,      /* the descriptor or the sizes are wrong; there is no instruction */
    EXEC_BAD_INSTRUCTION, /* it cannot be decoded, or lies outside the code */
    EXEC_NOT_COVERED,     /* the description lacks it */
    EXEC_BAD_REGISTER,    /* beyond the descriptor's count */
    EXEC_BAD_SCRATCH,
    EXEC_BAD_LDS,
    EXEC_BAD_ADDRESS, /* outside the regions, or a store to a read-only one */
    EXEC_MISSING_WAIT,
    EXEC_POISON,
    EXEC_TRAP,
    EXEC_STEP_LIMIT,
    EXEC_MEMORY_LIMIT
} exec_fault_kind;

typedef struct exec_fault {
    exec_fault_kind kind;
    uint64_t pc;
    uint32_t group[3], wave;
    uint32_t lane; /* GCN_NONE if the fault is the whole wave's */
    char instruction[EXEC_TEXT_BYTES];
    char reason[256];
} exec_fault;

typedef struct exec_result {
    exec_counters executed;
    exec_fault fault; /* of the lowest group that had one */
} exec_result;

/* Runs the grid until it ends or faults. False if it faulted; nothing is reported.
 *
 * The waves of a group take turns, in order. A turn ends at a barrier, at s_sleep, at the wave's
 * end or after 2^22 steps, so short of that two compilers' code meets memory in the same order. */
bool exec_run(exec_result *out, const exec_launch *launch);

#endif
