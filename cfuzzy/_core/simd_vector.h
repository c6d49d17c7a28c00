/* The primitives of simd.h on GCC and Clang vectors. Intrinsics stand in where generic code is poor. */
#if defined(__AVX512F__)
#define CF_AVX512
#define CF_VECTOR_BITS 512
#define CF_X86(op) CF_BY_PRECISION(_mm512_##op##_ps, _mm512_##op##_pd)
#elif defined(__AVX2__)
#define CF_VECTOR_BITS 256
#define CF_X86(op) CF_BY_PRECISION(_mm256_##op##_ps, _mm256_##op##_pd)
#elif defined(__SSE2__)
#define CF_VECTOR_BITS 128
#define CF_X86(op) CF_BY_PRECISION(_mm_##op##_ps, _mm_##op##_pd)
#else
#define CF_VECTOR_BITS 128
#endif

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define CF_LANES (CF_VECTOR_BITS / CF_REAL_BITS)
#if defined(CF_AVX512) || defined(__aarch64__)
enum { LANES = CF_LANES, REGISTERS = 32 };
#else
enum { LANES = CF_LANES, REGISTERS = 16 };
#endif
typedef real vec __attribute__((vector_size(CF_VECTOR_BITS / 8)));
typedef CF_BY_PRECISION(uint32_t, uint64_t) vbits __attribute__((vector_size(CF_VECTOR_BITS / 8)));

CF_INLINE vec vsplat(real x) { return x - (vec){0}; }

#if defined(CF_AVX512)
typedef CF_BY_PRECISION(__mmask16, __mmask8) vmask;
#define CF_COMPARE CF_BY_PRECISION(_mm512_cmp_ps_mask, _mm512_cmp_pd_mask)
CF_INLINE vmask vless(vec a, vec b) { return CF_COMPARE(a, b, _CMP_LT_OQ); }
CF_INLINE vmask vless_equal(vec a, vec b) { return CF_COMPARE(a, b, _CMP_LE_OQ); }
CF_INLINE vmask vequal(vec a, vec b) { return CF_COMPARE(a, b, _CMP_EQ_OQ); }
CF_INLINE vec vselect(vmask mask, vec yes, vec no) { return CF_X86(mask_blend)(mask, no, yes); }
CF_INLINE unsigned vlanes(vmask mask) { return mask; }
#else
typedef vbits vmask;
CF_INLINE vmask vless(vec a, vec b) { return (vmask)(a < b); }
CF_INLINE vmask vless_equal(vec a, vec b) { return (vmask)(a <= b); }
CF_INLINE vmask vequal(vec a, vec b) { return (vmask)(a == b); }
CF_INLINE vec vselect(vmask mask, vec yes, vec no) {
#if defined(__AVX2__)
    return CF_X86(blendv)(no, yes, (vec)mask);
#else
    return (vec)((mask & (vbits)yes) | (~mask & (vbits)no));
#endif
}
CF_INLINE unsigned vlanes(vmask mask) {
#if defined(CF_X86)
    return (unsigned)CF_X86(movemask)((vec)mask);
#else
    unsigned lanes = 0;
    for (int i = 0; i < LANES; i++) lanes |= (unsigned)(mask[i] & 1) << i;
    return lanes;
#endif
}
#endif

#if defined(CF_X86)
CF_INLINE vec vmin(vec a, vec b) { return CF_X86(min)(a, b); }
CF_INLINE vec vmax(vec a, vec b) { return CF_X86(max)(a, b); }
CF_INLINE vec vsqrt(vec v) { return CF_X86(sqrt)(v); }
#else
CF_INLINE vec vmin(vec a, vec b) { return vselect(vless(a, b), a, b); }
CF_INLINE vec vmax(vec a, vec b) { return vselect(vless(b, a), a, b); }
CF_INLINE vec vsqrt(vec v) {
    for (int i = 0; i < LANES; i++) v[i] = CF_BY_PRECISION(sqrtf, sqrt)(v[i]);
    return v;
}
#endif

/* CF_EACH_LANE lists index(lane, step) for every lane; CF_EACH_STEP runs for step = LANES/2 ... 1. */
#define CF_LANES_2(index, step, i) index(i, step), index((i + 1), step)
#define CF_LANES_4(index, step, i) CF_LANES_2(index, step, i), CF_LANES_2(index, step, (i + 2))
#define CF_LANES_8(index, step, i) CF_LANES_4(index, step, i), CF_LANES_4(index, step, (i + 4))
#if CF_LANES == 2
#define CF_EACH_LANE(index, step) CF_LANES_2(index, step, 0)
#define CF_EACH_STEP(run) run(1)
#elif CF_LANES == 4
#define CF_EACH_LANE(index, step) CF_LANES_4(index, step, 0)
#define CF_EACH_STEP(run) run(2) run(1)
#elif CF_LANES == 8
#define CF_EACH_LANE(index, step) CF_LANES_8(index, step, 0)
#define CF_EACH_STEP(run) run(4) run(2) run(1)
#else
#define CF_EACH_LANE(index, step) CF_LANES_8(index, step, 0), CF_LANES_8(index, step, 8)
#define CF_EACH_STEP(run) run(8) run(4) run(2) run(1)
#endif
#if defined(__clang__)
#define CF_SHUFFLE(a, b, index, step) __builtin_shufflevector(a, b, CF_EACH_LANE(index, step))
#else
#define CF_SHUFFLE(a, b, index, step) __builtin_shuffle(a, b, (vbits){CF_EACH_LANE(index, step)})
#endif
#define CF_PARTNER(i, step) (i ^ step)
#define CF_LOW(i, step) (i & step ? CF_LANES + i - step : i)
#define CF_HIGH(i, step) (i & step ? CF_LANES + i : i + step)

#define CF_FOLD_SUM(step) v = v + CF_SHUFFLE(v, v, CF_PARTNER, step);
#define CF_FOLD_MIN(step) v = vmin(v, CF_SHUFFLE(v, v, CF_PARTNER, step));
#define CF_FOLD_MAX(step) v = vmax(v, CF_SHUFFLE(v, v, CF_PARTNER, step));
CF_INLINE real vsum(vec v) { CF_EACH_STEP(CF_FOLD_SUM) return v[0]; }
CF_INLINE real vsmallest(vec v) { CF_EACH_STEP(CF_FOLD_MIN) return v[0]; }
CF_INLINE real vlargest(vec v) { CF_EACH_STEP(CF_FOLD_MAX) return v[0]; }

#define CF_SWAP_BLOCKS(step)                                     \
    _Pragma("GCC unroll 16") for (int i = 0; i < LANES; i++) {   \
        if (i & step) continue;                                  \
        vec a = rows[i], b = rows[i | step];                     \
        rows[i] = CF_SHUFFLE(a, b, CF_LOW, step);                \
        rows[i | step] = CF_SHUFFLE(a, b, CF_HIGH, step);        \
    }
CF_INLINE void vtranspose(vec *rows) { CF_EACH_STEP(CF_SWAP_BLOCKS) }
