void saxpy(float alpha, const float x[4096], float y[4096])
{
#pragma unroll 32
    for (int i = 0; i < 4096; i++)
        y[i] += alpha * x[i];
}
