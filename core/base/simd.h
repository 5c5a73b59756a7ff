#pragma once

// Compiles a hot loop twice and picks at start-up, so one binary uses AVX2 and FMA where they exist and still starts
// where they do not. Neither ThreadSanitizer nor Windows can run the resolver that this needs.
#if defined(__x86_64__) && defined(__linux__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define EQUANT_VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define EQUANT_VECTORIZED
#endif
