#include "cases.h"

CASE(branches) {
    int x = 1, y = 2;
    if (a < 2) x = c; else if (a < 5) { y = d; if (b & 1) x = y; } else if (b == 3) return;
    out[0] = x; out[1] = y;
    if (c > 0) { if (b > 4) return; x++; }
    out[2] = x;
}

CASE(loops) {
    int i, sum = 0, last = -1;
    for (i = 0; i < a; i++) { if (i == b) continue; sum += in[i] >> 4; last = i; }
    out[0] = i; out[1] = sum; out[2] = last;
    while (b--) { if (in[b] < 0) break; sum ^= b; }
    out[3] = b; out[4] = sum;
    do { sum++; if (sum & 1) continue; i += 3; } while (++i < 9);
    out[5] = i; out[6] = sum;
    do { if (a & 1) break; i = 0; if (a & 2) continue; i = 1; } while (0);
    out[7] = i;
    int x = 1, y = 2;
    for (i = 0; i < a; i++) { int t = x; x = y; y = t; }
    out[8] = x * 10 + y;
}

int find(global const int *in, int rows, int columns) {
    for (int i = 0; i < rows; i++)
        for (int j = 0; ; j++) {
            if (j == columns) break;
            if ((in[i + j] & 7) == 0) return 10 * i + j;
            if ((in[i + j] & 15) == 1) return -j;
        }
    return 99;
}

int forever(int n) { for (;;) { if (n % 5 == 0) return n; n += 3; } }

CASE(returns) {
    out[0] = find(in, a, b); out[1] = forever(a);
    for (int i = 0; find(in, i, 2) == 99 && i < 6; i++) { out[2 + i] = i; if (i == b) return; }
    out[9] = 1;
}

CASE(switches) {
    int x = 0;
    switch (a) { case 0: x += 1; case 1: case 2: x += 2; break; default: x += 4; case 5: x += 8; }
    out[0] = x;
    switch ((char)c) { int inner; case -3: inner = 1; out[1] = inner; break; case 200: out[1] = 2; }
    for (int i = 0; i < 8; i++) {
        switch (in[i] & 3) {
        case 0: continue;
        case 1: switch (b) { case 1: x++; break; case 2: return; } x *= 2; break;
        case 2: for (int j = 0; j < 4; j++) { if (j == a) break; x += j; }
        }
        out[2 + i] = x;
    }
    switch (b) { case 0: if (a > 3) { case 1: x = 7; } else { case 2: x = 9; } }
    switch (3) { case 2: x += 100; case 3: x += 1000; }
    out[10] = x;
}

CASE(gotos) {
    int x = 0, i = -1, j = -1;
    if (a == 0) goto middle;
    if (a == 1) goto inside;
    for (i = 0; i < 4; i++) {
        for (j = 0; j < b; j++) {
            x += j;
            if (in[i + j] % 5 == 0) goto next;
            if (in[i + j] % 7 == 0) goto middle;
            if (in[i + j] % 11 == 0) goto end;
        }
        x *= 2;
    next:;
    }
    int late;
    late = 3; x += late;
middle:
    late = 5;
    if (c > 0) { x += late; inside: x += 100; }
    out[3] = 1;
end:
    out[0] = x; out[1] = i; out[2] = j;
}

kernel void doubled(global const int *in, global int *out) { out[get_global_id(0)] = 2 * in[0]; }
kernel void calls_a_kernel(global const int *in, global int *out) { doubled(in + 1, out + 64); }

__attribute__((overloadable)) int kind(int x) { return 1; }
__attribute__((overloadable)) int kind(float x) { return 2; }

CASE(names) {
    typedef short number;
    number n = d;
    { int number = a, a = 3; out[0] = number + a; }
    for (int n = 0; n < 2; n++) { int n = 5; out[1] += n; }
    out[2] = n; out[3] = kind((char)a) + 10 * kind(1.0f);
}

int old_style(n, list, scale) global const int list[]; short scale; int n; {
    return list[n] % 999 * scale;
}

CASE(old_style_definitions) { out[0] = old_style(a, in, d); }

CASE(case_ranges) {
    switch (c) {
    case -99 ... -50: out[0] = 1; break;
    case -10 ... 10: out[0] = 2;
    case 11: out[1] = 3; break;
    case 30 ... 20: out[0] = 4; break;
    default: out[0] = 5; break;
    case 60 ... INT_MAX: out[0] = 6;
    }
    switch ((ulong)d) { case 0 ... LONG_MAX: out[2] = 1; break; case -4000000 ... -1: out[2] = 2; }
}

CASE(middle_operand_left_out) {
    int sized[0 ?: 3];
    out[0] = a++ ?: b++; out[1] = a; out[2] = b; out[3] = sizeof sized;
    out[4] = as_int((c & 1) ?: 0.5f); out[5] = *((a & 1 ? in + 1 : 0) ?: in);
    for (int i = 0; (i ?: 1) < b; i++) out[6] += (c & i) ?: (d & i) ?: 100;
}
