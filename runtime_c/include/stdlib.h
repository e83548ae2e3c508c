/* We return structs by our own convention, so the library's div and its kin cannot be called. */

#include_next <stdlib.h>

#ifndef TINYPASS_STDLIB_H
#define TINYPASS_STDLIB_H

static inline div_t __div(int __a, int __b) { return (div_t){__a / __b, __a % __b}; }
static inline ldiv_t __ldiv(long __a, long __b) { return (ldiv_t){__a / __b, __a % __b}; }
static inline lldiv_t __lldiv(long long __a, long long __b) {
    return (lldiv_t){__a / __b, __a % __b};
}

#define div(a, b) __div(a, b)
#define ldiv(a, b) __ldiv(a, b)
#define lldiv(a, b) __lldiv(a, b)

#endif
