#ifndef T
#define T float
#endif

void matmul(const T a[32 * 32], const T b[32 * 32], T c[32 * 32])
{
#pragma nounroll
    for (int row = 0; row < 32; row++)
#pragma nounroll
        for (int col = 0; col < 32; col++) {
            T sum = 0;
#pragma unroll
            for (int k = 0; k < 32; k++)
                sum += a[row * 32 + k] * b[k * 32 + col];
            c[row * 32 + col] = sum;
        }
}
