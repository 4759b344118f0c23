#ifndef T
#define T float
#define COLUMNS 8 // sums that take turns in the pipelined adder
#else
#define COLUMNS 1
#endif

void matmul(const T a[32 * 32], const T b[32 * 32], T c[32 * 32])
{
#pragma nounroll
    for (int row = 0; row < 32; row++)
#pragma unroll COLUMNS
        for (int col = 0; col < 32; col++) {
            T sum = 0;
#pragma unroll
            for (int k = 0; k < 32; k++)
                sum += a[row * 32 + k] * b[k * 32 + col];
            c[row * 32 + col] = sum;
        }
}
