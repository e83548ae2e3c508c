"""The C library, as the bundled one behaves. Each module registers its header's functions."""

from languages.library import Library
from languages.library.libc import ctype, math, stdio, stdlib, string

library = Library()
for part in (ctype, math, stdio, stdlib, string):
    library.functions |= part.library.functions
    library.variables |= part.library.variables
