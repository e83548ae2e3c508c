/* The bundled library's toupper and tolower turn EOF into 255, where C says that it is kept. */

#include_next <ctype.h>

#ifndef TINYPASS_CTYPE_H
#define TINYPASS_CTYPE_H

static inline int __to_upper(int __c) { return islower(__c) ? __c - 'a' + 'A' : __c; }
static inline int __to_lower(int __c) { return isupper(__c) ? __c - 'A' + 'a' : __c; }

#define toupper(c) __to_upper(c)
#define tolower(c) __to_lower(c)

#endif
