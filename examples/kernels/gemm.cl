/* C = A x B on 64 x 64 tiles held in LDS. Each of 64 work-items keeps an 8 x 8 block of C. */
#define TILE 64
#define DEPTH 8
#define BLOCK 8
#define SIDE (TILE / BLOCK)

__attribute__((reqd_work_group_size(SIDE, SIDE, 1))) __kernel void
gemm(__global const float *restrict a, __global const float *restrict b, __global float *restrict c,
     int m, int n, int k) {
    __local float a_tile[DEPTH][TILE], b_tile[DEPTH][TILE];
    const int x = get_local_id(0), y = get_local_id(1), lane = y * SIDE + x;
    const int row = get_group_id(1) * TILE, column = get_group_id(0) * TILE;
    float sum[BLOCK][BLOCK] = {{0}};

    for (int step = 0; step < k; step += DEPTH) {
        for (int d = 0; d < DEPTH; d++) {
            a_tile[d][lane] = a[(step + d) * m + row + lane];
            b_tile[d][lane] = b[(step + d) * n + column + lane];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
            for (int i = 0; i < BLOCK; i++)
                for (int j = 0; j < BLOCK; j++)
                    sum[i][j] = fma(a_tile[d][y * BLOCK + i], b_tile[d][x * BLOCK + j], sum[i][j]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int i = 0; i < BLOCK; i++)
        for (int j = 0; j < BLOCK; j++)
            c[(row + y * BLOCK + i) * n + column + x * BLOCK + j] = sum[i][j];
}
