"""The library functions, in libgcc and compiler-rt alike, for operations that a machine lacks."""

# By operation, operand type and result type.
HELPERS: dict[tuple[str, str, str], str] = {
    ("div", "i64", "i64"): "__divdi3",
    ("udiv", "i64", "i64"): "__udivdi3",
    ("rem", "i64", "i64"): "__moddi3",
    ("urem", "i64", "i64"): "__umoddi3",
    ("itof", "i64", "f32"): "__floatdisf",
    ("itof", "i64", "f64"): "__floatdidf",
    ("utof", "i64", "f32"): "__floatundisf",
    ("utof", "i64", "f64"): "__floatundidf",
    ("ftoi", "f32", "i64"): "__fixsfdi",
    ("ftoi", "f64", "i64"): "__fixdfdi",
    ("ftou", "f32", "i64"): "__fixunssfdi",
    ("ftou", "f64", "i64"): "__fixunsdfdi",
}
