void vadd(const int a[4096], const int b[4096], int c[4096])
{
#pragma unroll 32
    for (int i = 0; i < 4096; i++)
        c[i] = a[i] + b[i];
}
