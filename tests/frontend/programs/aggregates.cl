#include "cases.h"

typedef struct { char tag; int2 pair; short list[3]; } Record;
typedef struct __attribute__((packed)) { char c; int i; short s; } Packed;
struct Wide { char c; int i __attribute__((aligned(16))); float3 v; };
typedef union { float f; uint u; uchar bytes[4]; struct { short low, high; }; } Word;
typedef struct { int x; struct { char y; long z; } inner; } Nested;
#pragma pack(push, 2)
typedef struct { char c; long l; } Tight;
#pragma pack(pop)
typedef struct { char c; long l; } Loose;

CASE(layouts) {
    out[7] = sizeof(Tight) + 100 * sizeof(Loose) + ((global const Tight *)in)[a % 6].l;
    out[0] = sizeof(Record); out[1] = sizeof(Packed); out[2] = sizeof(struct Wide);
    out[3] = sizeof(Word); out[4] = sizeof(Nested[3]);
    global const Packed *p = (global const Packed *)in;
    out[5] = p[a].i + p[b].s; ((global Packed *)(out + 8))[a] = p[b];
    out[6] = ((global const struct Wide *)in)->i;
    ((global Nested *)out)[4] = ((global const Nested *)in)[1];
}

typedef struct { int x, y, z; } Triple __attribute__((aligned(16)));
typedef int4 Loose4 __attribute__((aligned(4)));

CASE(alignments) {
    int list[8] __attribute__((aligned(32))) = {1, 2, 3, 4, 5, 6, 7, 8};
    out[0] = *(list + a) + ((global const Triple *)in)[b % 5].x;
    out[1] = sizeof(struct { char c; Loose4 v; }) + 100 * sizeof(struct { char c; Triple t; });
}

Nested swapped(Nested n) { int x = n.x; n.x = n.inner.y; n.inner.y = x; return n; }
Record make(int n) { Record r = {n, (int2)(n, -n), {1, n}}; if (n > 4) r.list[2] = 9; return r; }

CASE(by_value) {
    Nested n = {a, {b, d}}, m = c > 0 ? swapped(n) : n;
    for (int i = 0; i < a; i++) m.inner.z += n.inner.y;
    out[0] = n.x; out[1] = m.x; out[2] = m.inner.y; out[3] = m.inner.z;
    out[4] = make(a).list[b % 3] + make(b).pair.y; out[5] = swapped((Nested){.inner.y = 7}).x;
}

CASE(unions) {
    Word w = {.u = in[4]}, v = {1.5f}, s;
    w.high += a; out[0] = w.u; out[1] = w.low;
    v.bytes[a & 3] = b; out[2] = v.u;
    s.f = c; out[3] = s.high;
    union { long l; int2 v; char c; } u = {d};
    u.c = a; u.v.y ^= b; out[4] = u.l; out[5] = u.l >> 32;
}

constant short TABLE[][3] = {{1, 2}, 3, 4, 5, [3] = {[1] = 6, 7}};
constant Record RECORDS[2] = {{'a', {1, 2}, {3}}, {.list[1] = 4, 5, .tag = 'b'}};
constant char TEXT[] = "hello";
constant float4 WEIGHTS = (float4)(1.0 / 3, -2, 3, 4);
constant short *constant ROW = TABLE[1];

CASE(initialisers) {
    int grid[2][3] = {{a}, {b, c}}, many[100] = {1, 2, [50] = d}, fixed[4] = {4, 3, 2, 1};
    char word[8] = "hi";
    int scalar = {a}; int4 v = {1, a, b, 4};
    out[0] = TABLE[a & 3][b % 3] + sizeof TABLE; out[1] = grid[a & 1][b % 3];
    out[2] = many[a] + many[48 + b] + many[99]; out[3] = fixed[a & 3] + word[b] + TEXT[a % 6];
    out[4] = RECORDS[a & 1].list[b % 3] + RECORDS[b & 1].tag + RECORDS[0].pair.y;
    out[5] = as_int(WEIGHTS.x * scalar) + v.z + ROW[a % 3]; out[6] = (int[]){a, b, c}[b % 3];
    for (int i = 0; i < 3; i++) { int again[2] = {5, 6}; again[i & 1] += i; out[7 + i] = again[0]; }
}

typedef enum __attribute__((packed)) { SMALL, LARGE = 300 } Size;
extern constant int LATER[];
constant int LATER[] = {3, 4};

CASE(initialisers_as_in_clang) {
    int4 filled[3] = {a, 2};
    struct { int2 v; int n; } pair = {b, 5};
    Nested twice[2] = {{1, {2, 3}}, {4, {5, 6}}, [0].inner = {a}, [1] = {b}};
    vstore4(filled[0] + filled[1] + filled[2], 0, out); out[4] = pair.v.y; out[5] = pair.n;
    out[6] = twice[0].x; out[7] = twice[0].inner.z; out[8] = twice[1].inner.y;
    out[9] = sizeof(Size); out[10] = __alignof__(Triple); out[11] = LATER[a & 1];
}

struct Node { int value; struct Node *next; };
void exchange(int **p, int **q) { int *t = *p; *p = *q; *q = t; }
int total(int rows[][2], int n) { int s = 0; while (n--) s += rows[n][1]; return s; }

CASE(pointers) {
    int x = 1, y = 2, *p = &x, *q = &y, rows[3][2] = {1, 2, 3, 4, 5, 6};
    if (a & 1) exchange(&p, &q);
    *p += 10; out[0] = x; out[1] = y; out[2] = total(rows, b % 4);
    struct Node last = {c, 0}, first = {d, b & 1 ? &last : NULL};
    for (struct Node *n = &first; n; n = n->next) out[3] += n->value;
    global int *end = out + 8 + a, *walk = out + 8;
    while (walk < end) *walk++ = 7;
    out[4] = walk - out; out[5] = (global Packed *)in + b - (global Packed *)in; out[6] = end[-1];
    out[7] = ((char *)&y)[0] + 1[rows][0] + (*(rows + 2))[1] + (p == &x) + (&rows[1][0] - *rows);
}

typedef struct { int n; struct { char bytes[515]; } odd; global const int *from; int v[150]; } Large;
constant struct Even { short v[301]; } EVEN = {{1, 2, 3, [300] = 4}};

CASE(large_copies) {
    Large first = {a, {{5, [514] = 6}}, in + b, {[149] = d}}, pair[2] = {0};
    Large second = first, *chosen = pair + (a & 1);
    first.n = 9; first.odd.bytes[514] = c;
    if (b > 2) *chosen = second; else pair[0].odd = first.odd;
    second = second;
    struct Even even = EVEN;
    char text[600] = "text";
    even.v[b] += text[a];
    out[0] = pair[0].n + 10 * pair[1].n; out[1] = pair[0].odd.bytes[514] + pair[1].odd.bytes[0];
    out[2] = *second.from + second.v[149]; out[3] = even.v[a] + even.v[300] + chosen->v[149];
}
