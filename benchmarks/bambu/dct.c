void dct(const float image[32 * 32], float coefficients[32 * 32], const float basis[8 * 8])
{
#pragma nounroll
    for (int block = 0; block < 16; block++) {
        int corner = block / 4 * 8 * 32 + block % 4 * 8;
        float rows[8 * 8];
#pragma unroll 8
        for (unsigned i = 0; i < 8 * 8; i++) {
            float sum = 0.0f;
#pragma unroll
            for (int k = 0; k < 8; k++)
                sum += image[corner + i / 8 * 32 + k] * basis[i % 8 * 8 + k];
            rows[i] = sum;
        }
#pragma unroll 8
        for (unsigned i = 0; i < 8 * 8; i++) {
            float sum = 0.0f;
#pragma unroll
            for (int k = 0; k < 8; k++)
                sum += rows[k * 8 + i % 8] * basis[i / 8 * 8 + k];
            coefficients[corner + i / 8 * 32 + i % 8] = sum;
        }
    }
}
