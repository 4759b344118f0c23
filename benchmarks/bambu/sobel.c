void sobel(const unsigned char image[64 * 64], unsigned char edges[64 * 64])
{
#pragma nounroll
    for (int y = 0; y < 64; y++) {
        int above = (y > 0 ? y - 1 : 0) * 64, row = y * 64, below = (y < 63 ? y + 1 : 63) * 64;
#pragma unroll 8
        for (int x = 0; x < 64; x++) {
            int left = x > 0 ? x - 1 : 0, right = x < 63 ? x + 1 : 63;
            int gx = image[above + right] + 2 * image[row + right] + image[below + right]
                   - image[above + left] - 2 * image[row + left] - image[below + left];
            int gy = image[below + left] + 2 * image[below + x] + image[below + right]
                   - image[above + left] - 2 * image[above + x] - image[above + right];
            int magnitude = (gx < 0 ? -gx : gx) + (gy < 0 ? -gy : gy);
            edges[row + x] = magnitude < 255 ? magnitude : 255;
        }
    }
}
