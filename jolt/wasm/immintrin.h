// The SSE intrinsics that Jolt is written in, as SIMD128. Each gives the bits that it does on x86.
#pragma once

#include <wasm_simd128.h>

typedef float __m128 __attribute__((vector_size(16), aligned(16)));
typedef double __m128d __attribute__((vector_size(16), aligned(16)));
typedef long long __m128i __attribute__((vector_size(16), aligned(16)));

#define FJ_INTRINSIC static inline __attribute__((always_inline))
#define FJ_UNARY(Out, name, In, operation)                                                                             \
    FJ_INTRINSIC Out name(In a) { return Out(operation(v128_t(a))); }
#define FJ_BINARY(Type, name, operation)                                                                               \
    FJ_INTRINSIC Type name(Type a, Type b) { return Type(operation(v128_t(a), v128_t(b))); }
// For operations that SIMD128 has with the operands the other way round.
#define FJ_SWAPPED(Type, name, operation)                                                                              \
    FJ_INTRINSIC Type name(Type a, Type b) { return Type(operation(v128_t(b), v128_t(a))); }

#define FJ_FLOATS(Type, Lane, suffix, lanes)                                                                           \
    FJ_BINARY(Type, _mm_add_##suffix, wasm_##lanes##_add)                                                              \
    FJ_BINARY(Type, _mm_sub_##suffix, wasm_##lanes##_sub)                                                              \
    FJ_BINARY(Type, _mm_mul_##suffix, wasm_##lanes##_mul)                                                              \
    FJ_BINARY(Type, _mm_div_##suffix, wasm_##lanes##_div)                                                              \
    FJ_SWAPPED(Type, _mm_min_##suffix, wasm_##lanes##_pmin)                                                            \
    FJ_SWAPPED(Type, _mm_max_##suffix, wasm_##lanes##_pmax)                                                            \
    FJ_BINARY(Type, _mm_cmpeq_##suffix, wasm_##lanes##_eq)                                                             \
    FJ_BINARY(Type, _mm_cmplt_##suffix, wasm_##lanes##_lt)                                                             \
    FJ_BINARY(Type, _mm_cmple_##suffix, wasm_##lanes##_le)                                                             \
    FJ_BINARY(Type, _mm_cmpgt_##suffix, wasm_##lanes##_gt)                                                             \
    FJ_BINARY(Type, _mm_cmpge_##suffix, wasm_##lanes##_ge)                                                             \
    FJ_BINARY(Type, _mm_and_##suffix, wasm_v128_and)                                                                   \
    FJ_BINARY(Type, _mm_or_##suffix, wasm_v128_or)                                                                     \
    FJ_BINARY(Type, _mm_xor_##suffix, wasm_v128_xor)                                                                   \
    FJ_SWAPPED(Type, _mm_andnot_##suffix, wasm_v128_andnot)                                                            \
    FJ_UNARY(Type, _mm_sqrt_##suffix, Type, wasm_##lanes##_sqrt)                                                       \
    FJ_INTRINSIC Type _mm_cmpunord_##suffix(Type a, Type b) { return Type((a != a) | (b != b)); }                      \
    FJ_INTRINSIC Type _mm_setzero_##suffix() { return Type{}; }                                                        \
    FJ_INTRINSIC Type _mm_set1_##suffix(Lane all) { return Type(wasm_##lanes##_splat(all)); }                          \
    FJ_INTRINSIC Type _mm_loadu_##suffix(const Lane *from) { return Type(wasm_v128_load(from)); }                      \
    FJ_INTRINSIC void _mm_storeu_##suffix(Lane *to, Type a) { wasm_v128_store(to, v128_t(a)); }

FJ_FLOATS(__m128, float, ps, f32x4)
FJ_FLOATS(__m128d, double, pd, f64x2)

FJ_BINARY(__m128i, _mm_add_epi32, wasm_i32x4_add)
FJ_BINARY(__m128i, _mm_sub_epi32, wasm_i32x4_sub)
FJ_BINARY(__m128i, _mm_mullo_epi32, wasm_i32x4_mul)
FJ_BINARY(__m128i, _mm_min_epu32, wasm_u32x4_min)
FJ_BINARY(__m128i, _mm_max_epu32, wasm_u32x4_max)
FJ_BINARY(__m128i, _mm_cmpeq_epi32, wasm_i32x4_eq)
FJ_BINARY(__m128i, _mm_cmpeq_epi8, wasm_i8x16_eq)
FJ_BINARY(__m128i, _mm_and_si128, wasm_v128_and)
FJ_BINARY(__m128i, _mm_or_si128, wasm_v128_or)
FJ_BINARY(__m128i, _mm_xor_si128, wasm_v128_xor)

FJ_UNARY(int, _mm_movemask_ps, __m128, wasm_i32x4_bitmask)
FJ_UNARY(int, _mm_movemask_pd, __m128d, wasm_i64x2_bitmask)
FJ_UNARY(int, _mm_movemask_epi8, __m128i, wasm_i8x16_bitmask)
FJ_UNARY(__m128, _mm_cvtepi32_ps, __m128i, wasm_f32x4_convert_i32x4)
FJ_UNARY(__m128, _mm_cvtpd_ps, __m128d, wasm_f32x4_demote_f64x2_zero)
FJ_UNARY(__m128d, _mm_cvtps_pd, __m128, wasm_f64x2_promote_low_f32x4)
FJ_UNARY(__m128i, _mm_castps_si128, __m128, )
FJ_UNARY(__m128, _mm_castsi128_ps, __m128i, )
FJ_UNARY(__m128d, _mm_castsi128_pd, __m128i, )

// What does not fit becomes the least integer, where SIMD128 would take the nearest.
FJ_INTRINSIC __m128i _mm_cvttps_epi32(__m128 a) {
    const v128_t fits = wasm_f32x4_lt(v128_t(a), wasm_f32x4_splat(2147483648.0f));
    return __m128i(wasm_v128_bitselect(wasm_i32x4_trunc_sat_f32x4(v128_t(a)), wasm_i32x4_splat(INT32_MIN), fits));
}

// A set sign bit in the mask chooses `b`.
FJ_INTRINSIC __m128d _mm_blendv_pd(__m128d a, __m128d b, __m128d mask) {
    return __m128d(wasm_v128_bitselect(v128_t(b), v128_t(a), wasm_i64x2_shr(v128_t(mask), 63)));
}

// SIMD128 takes a count modulo 32.
FJ_INTRINSIC __m128i _mm_slli_epi32(__m128i a, unsigned count) {
    return count < 32 ? __m128i(wasm_i32x4_shl(v128_t(a), count)) : __m128i{};
}
FJ_INTRINSIC __m128i _mm_srli_epi32(__m128i a, unsigned count) {
    return count < 32 ? __m128i(wasm_u32x4_shr(v128_t(a), count)) : __m128i{};
}
FJ_INTRINSIC __m128i _mm_srai_epi32(__m128i a, unsigned count) {
    return __m128i(wasm_i32x4_shr(v128_t(a), count < 32 ? count : 31));
}

FJ_INTRINSIC __m128 _mm_set_ps(float w, float z, float y, float x) { return __m128{x, y, z, w}; }
FJ_INTRINSIC __m128 _mm_set_ss(float x) { return __m128{x}; }
FJ_INTRINSIC __m128d _mm_set_pd(double y, double x) { return __m128d{x, y}; }
FJ_INTRINSIC __m128d _mm_set_sd(double x) { return __m128d{x}; }
FJ_INTRINSIC __m128d _mm_undefined_pd() { return __m128d{}; }
FJ_INTRINSIC __m128i _mm_setzero_si128() { return __m128i{}; }
FJ_INTRINSIC __m128i _mm_set1_epi8(char all) { return __m128i(wasm_i8x16_splat(all)); }
FJ_INTRINSIC __m128i _mm_set1_epi32(int all) { return __m128i(wasm_i32x4_splat(all)); }
FJ_INTRINSIC __m128i _mm_set1_epi64x(long long all) { return __m128i{all, all}; }
FJ_INTRINSIC __m128i _mm_set_epi32(int w, int z, int y, int x) { return __m128i(wasm_i32x4_make(x, y, z, w)); }
template <class... Bytes> FJ_INTRINSIC __m128i _mm_set_epi8(Bytes... last_first) {
    const v128_t all = wasm_i8x16_make(last_first...);
    return __m128i(wasm_i8x16_shuffle(all, all, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
}

FJ_INTRINSIC __m128 _mm_load_ps(const float *from) { return _mm_loadu_ps(from); }
FJ_INTRINSIC __m128 _mm_load_ss(const float *from) { return __m128(wasm_v128_load32_zero(from)); }
FJ_INTRINSIC __m128d _mm_load_sd(const double *from) { return __m128d(wasm_v128_load64_zero(from)); }
FJ_INTRINSIC __m128i _mm_loadu_si128(const __m128i *from) { return __m128i(wasm_v128_load(from)); }
FJ_INTRINSIC __m128i _mm_load_si128(const __m128i *from) { return _mm_loadu_si128(from); }
FJ_INTRINSIC void _mm_store_ss(float *to, __m128 a) { wasm_v128_store32_lane(to, v128_t(a), 0); }
FJ_INTRINSIC void _mm_storeu_si128(__m128i *to, __m128i a) { wasm_v128_store(to, v128_t(a)); }
FJ_INTRINSIC void _mm_store_si128(__m128i *to, __m128i a) { _mm_storeu_si128(to, a); }

// These work on the first lane alone.
FJ_INTRINSIC float _mm_cvtss_f32(__m128 a) { return a[0]; }
FJ_INTRINSIC double _mm_cvtsd_f64(__m128d a) { return a[0]; }
FJ_INTRINSIC int _mm_cvtsi128_si32(__m128i a) { return wasm_i32x4_extract_lane(v128_t(a), 0); }
FJ_INTRINSIC __m128 _mm_add_ss(__m128 a, __m128 b) { return a[0] += b[0], a; }
FJ_INTRINSIC __m128 _mm_div_ss(__m128 a, __m128 b) { return a[0] /= b[0], a; }
FJ_INTRINSIC __m128 _mm_sqrt_ss(__m128 a) { return a[0] = __builtin_sqrtf(a[0]), a; }
FJ_INTRINSIC __m128d _mm_mul_sd(__m128d a, __m128d b) { return a[0] *= b[0], a; }
FJ_INTRINSIC __m128d _mm_sqrt_sd(__m128d a, __m128d b) { return a[0] = __builtin_sqrt(b[0]), a; }

FJ_INTRINSIC __m128 _mm_movehdup_ps(__m128 a) { return __builtin_shufflevector(a, a, 1, 1, 3, 3); }
FJ_INTRINSIC __m128 _mm_movehl_ps(__m128 a, __m128 b) { return __builtin_shufflevector(a, b, 6, 7, 2, 3); }
FJ_INTRINSIC __m128 _mm_movelh_ps(__m128 a, __m128 b) { return __builtin_shufflevector(a, b, 0, 1, 4, 5); }
FJ_INTRINSIC __m128 _mm_unpacklo_ps(__m128 a, __m128 b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); }
FJ_INTRINSIC __m128 _mm_unpackhi_ps(__m128 a, __m128 b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); }
FJ_INTRINSIC __m128i _mm_unpacklo_epi16(__m128i a, __m128i b) {
    return __m128i(wasm_i16x8_shuffle(v128_t(a), v128_t(b), 0, 8, 1, 9, 2, 10, 3, 11));
}
FJ_INTRINSIC __m128i _mm_unpackhi_epi16(__m128i a, __m128i b) {
    return __m128i(wasm_i16x8_shuffle(v128_t(a), v128_t(b), 4, 12, 5, 13, 6, 14, 7, 15));
}
// An index with its top bit set gives zero, as any above 15 does in SIMD128.
FJ_INTRINSIC __m128i _mm_shuffle_epi8(__m128i a, __m128i indices) {
    return __m128i(wasm_i8x16_swizzle(v128_t(a), wasm_v128_and(v128_t(indices), wasm_i8x16_splat(int8_t(0x8f)))));
}

// The last argument of each of these is a constant.
#define _MM_SHUFFLE(w, z, y, x) ((w) << 6 | (z) << 4 | (y) << 2 | (x))
#define _mm_shuffle_ps(a, b, i)                                                                                        \
    __builtin_shufflevector(__m128(a), __m128(b), (i)&3, (i) >> 2 & 3, 4 + ((i) >> 4 & 3), 4 + ((i) >> 6 & 3))
#define _mm_shuffle_pd(a, b, i) __builtin_shufflevector(__m128d(a), __m128d(b), (i)&1, 2 + ((i) >> 1 & 1))
#define _mm_shuffle_epi32(a, i)                                                                                        \
    __m128i(__builtin_shufflevector(v128_t(a), v128_t{}, (i)&3, (i) >> 2 & 3, (i) >> 4 & 3, (i) >> 6 & 3))
#define _mm_blend_ps(a, b, i)                                                                                          \
    __builtin_shufflevector(__m128(a), __m128(b), (i)&1 ? 4 : 0, (i)&2 ? 5 : 1, (i)&4 ? 6 : 2, (i)&8 ? 7 : 3)
#define _mm_insert_ps(a, b, i)                                                                                         \
    _mm_blend_ps(_mm_blend_ps(a, _mm_shuffle_ps(b, b, ((i) >> 6 & 3) * 0x55), 1 << ((i) >> 4 & 3)), __m128{}, i)

FJ_INTRINSIC int _mm_popcnt_u32(unsigned bits) { return __builtin_popcount(bits); }
FJ_INTRINSIC void _mm_pause() {}
#define _mm_prefetch(address, hint) void(address)
