void histogram(const unsigned char data[4096], unsigned counts[256])
{
    unsigned bins[256];
#pragma unroll 8
    for (int i = 0; i < 256; i++)
        bins[i] = counts[i];
#pragma unroll 8
    for (int i = 0; i < 4096; i++)
        bins[data[i]]++;
#pragma unroll 8
    for (int i = 0; i < 256; i++)
        counts[i] = bins[i];
}
