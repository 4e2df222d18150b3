/* Long integer blocks with many live values, in the manner of a hash function. Not a secure one. */
#define WORDS 16

static void stir(ulong *state, const ulong *message, int round) {
#pragma unroll
    for (int i = 0; i < WORDS / 2; i++) {
        ulong *a = &state[i], *b = &state[WORDS / 2 + (i + round) % (WORDS / 2)];
        *a += *b + message[(5 * i + 3 * round) % WORDS];
        *b = rotate(*b ^ *a, (ulong)(7 + 6 * i + round));
    }
}

static void mix(__global const ulong *in, __global ulong *out, uint blocks) {
    const size_t id = get_global_id(0);
    ulong state[WORDS], message[WORDS];
    for (int i = 0; i < WORDS; i++)
        state[i] = 0x9e3779b97f4a7c15UL * (i + 1);
    for (uint block = 0; block < blocks; block++) {
        for (int i = 0; i < WORDS; i++)
            message[i] = in[(id * blocks + block) * WORDS + i];
#pragma unroll
        for (int round = 0; round < 6; round++)
            stir(state, message, round);
    }
    for (int i = 0; i < WORDS / 2; i++)
        out[id * (WORDS / 2) + i] = state[i] ^ state[WORDS / 2 + i];
}

__kernel void mixer(__global const ulong *restrict in, __global ulong *restrict out, uint blocks) {
    mix(in, out, blocks);
}

/* Groups of 1024 leave 64 VGPRs on gfx900 and gfx906, so this one spills there. */
__attribute__((amdgpu_flat_work_group_size(1, 1024))) __kernel void
mixer_wide(__global const ulong *restrict in, __global ulong *restrict out, uint blocks) {
    mix(in, out, blocks);
}
