#pragma once

// What compilers spell differently.

#ifdef __GNUC__
#define MAYFLY_ALWAYS_INLINE [[gnu::always_inline]]
#define MAYFLY_NOINLINE [[gnu::noinline]]
/// Inlines every call in the function's body.
#define MAYFLY_FLATTEN [[gnu::flatten]]
#define MAYFLY_UNROLL_3 _Pragma("GCC unroll 3")
#else
#define MAYFLY_ALWAYS_INLINE
#define MAYFLY_NOINLINE __declspec(noinline)
#define MAYFLY_FLATTEN
#define MAYFLY_UNROLL_3
#endif

/// Gives a program and each of its shared libraries their own copy of an inline variable, as Windows always does.
#ifdef _WIN32
#define MAYFLY_PER_LIBRARY
#else
#define MAYFLY_PER_LIBRARY [[gnu::visibility("hidden")]]
#endif
