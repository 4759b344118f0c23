// The files beside this one were written from it by hlscl 0.1.0, with `OPTIONS` of the test.
kernel void scale(global float *x, local float *tile, float by)
{
    tile[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = tile[0] * by + BIAS;
    if (by < 0)
        printf("%f\n", by);
}
