void histogram(const unsigned char data[4096], unsigned counts[256])
{
#pragma unroll 32
    for (int i = 0; i < 4096; i++)
        counts[data[i]]++;
}
