"""The loops and recursions of numerical textbooks, with blanks for `filling.py` to fill in.

i j k   counters over a matrix          M V     any matrix, any vector
r       a counter over a few rows       A U     the same one throughout a shape
e       a counter over a long vector    X       a cell near one that the shape uses
_       any counter in scope            G       a call of the recursive function
s t     variables of the element type   T       that type
n m l   the counters' bounds            OP TEST any operator, any comparison
p x     an index, any integer           C D     any constant, any divisor
y       an index that counts from 0     H       g, or a function that calls it back
LEAVE   a jump out of the round         SCALE   a multiplication, division or shift by a constant
AGAIN   the rest of the body goes in a second loop, which counts like the first
"""

# A statement, or a counter followed by its loop's body.
Shape = str | tuple["Shape", ...]

NESTS: list[Shape] = [
    ("j", ("i", "A[i][j] = A[i][j] OP M[i][j];")),
    ("j", ("i", "A[i][j] = A[i - 1][j + 1] OP A[i][j - 1];")),
    ("j", ("i", "t = X;", "A[i][j] = V[j] + i;")),
    ("j", ("i", "s = s + M[i][j];")),
    ("j", ("i", "U[j] = U[j] + M[i][j] * V[i];")),
    ("j", "s = C;", ("i", "s = s + A[i][j];", "A[i][j] = s;")),
    ("j", "t = V[j];", ("i", "M[i][j] = t OP M[i][j];")),
    ("i", ("j", "M[i][j] = M[j][i];")),
    ("i", ("e", "M[i][e] = M[e][i];")),
    ("i", ("e", "A[e][i] = A[e][i] OP M[i][e];")),
    ("i", ("e", "U[e] = U[e] OP M[e][i];")),
    ("e", ("i", "A[i][e] = A[i][e] OP M[i][e];")),
    ("i", ("j", "t = A[i][j];", "A[i][j] = A[j][i];", "A[j][i] = t;")),
    ("i", ("j", "M[i][j] = A[i - 1][j] + A[i][j - 1] - A[i + 1][j + 1];")),
    ("i", ("e", "if (V[i] TEST V[e]) t = A[i - 1][e - 1]; else t = A[i][e - 1];", "A[i][e] = t;")),
    ("i", ("e", "A[i][e] = (A[i][e - 1] + A[i - 1][e] + X) / 3;")),
    ("i", ("e", "A[i][e] = A[i][e] OP t;", "AGAIN", "U[e] = U[e] + A[i][e];")),
    ("e", "t = 0;", ("r", "if (e + r - 7 >= 0 && e + r - 7 < l) t = t + V[r];"), "V[e] = t;"),
    ("r", ("j", "t = 0;", ("k", "t = t + M[r][k] * M[k][j];"), "M[r][j] = t;")),
    ("r", ("j", ("k", "A[r][j] = A[r][j] + M[r][k] * M[k][j];"))),
    ("r", ("k", ("j", "A[r][j] = A[r][j] - M[r][k] * M[k][j];"))),
    ("j", "t = V[j];", ("k", "t = t + V[k] * M[k][j];"), "V[j] = t;"),
    ("j", "t = A[p][j];", ("k", "t = t - V[k] * A[k][j];"), "A[p][j] = t;"),
    ("j", "t = C;", ("k", "if (A[k][j] TEST t) t = A[k][j];"), "V[j] = t;"),
    ("i", "t = C;", ("k", "t = t - M[i][k] * V[k];"), "V[i] = t;", "s = s + t;"),
    ("r", ("i", ("j", "if (A[i][r] + A[r][j] TEST A[i][j]) A[i][j] = A[i][r] + A[r][j];"))),
    ("i", ("j", "if (j TEST i) M[i][j] = C; else s = s + M[i][j];")),
    ("i", ("j", "U[i] = U[i] + M[i][j];")),
    ("i", ("j", "if (j < i) s = s + 1; else A[i][j] = M[j][i];")),
    ("i", ("j", "V[j] = V[j] OP M[j][i];")),
    ("i", ("j", "if (n != m) s = s + M[i][j] + x % 99 / (n - m);")),
    ("j", ("i", "A[i][j] = X OP X;")),
    ("j", "s = X;", ("i", "s = s OP A[i][j];"), "X = s;"),
    ("j", "s = C;", ("i", "t = X;", "s = s + A[i][j];", "A[i][j] = s;"), "V[j] = t;"),
]
LOOPS: list[Shape] = [
    ("e", "if (e TEST n) V[e] = V[e] OP C;"),
    ("e", "U[e] = U[e - 1] OP V[e];"),
    ("e", "U[e] = U[e - 1] + U[e - 2];", "V[e] = s;"),
    ("e", "U[e] = U[e] OP U[p];"),
    ("e", "V[e] = V[e] * t OP V[e];"),
    ("e", "U[e] = V[e] OP t;", "AGAIN", "s = s + U[e];"),
    ("e", "U[e] = U[e] OP C;", "AGAIN", "V[e] = U[e] OP X;"),
    ("e", "s = s + U[e];", "AGAIN", "U[e] = U[e] OP t;", "AGAIN", "V[p] = V[p] + U[e];"),
    ("e", "V[e] = V[e];"),
    ("e", "V[e] = 0;"),
    ("e", "V[e] = e OP C;", "s = s OP V[e];"),
    ("e", "V[e] = t;", "t = V[e];"),
    ("e", "s = s + V[e] * V[e];"),
    ("e", "if (U[e] TEST s) s = U[e];"),
    ("e", "if (U[e] TEST s) { s = U[e]; x = e; }"),
    ("e", "if (U[e] TEST C) s = s OP U[e];"),
    ("e", "t = V[e];", "if (t TEST C) s = s + t;", "V[e] = s;"),
    ("e", "if (V[e] TEST t) U[e] = C; else U[e] = V[e];"),
    ("e", "if (V[e] TEST t) U[e] = s; else U[e] = e;"),
    ("e", "if (V[e] TEST V[e]) V[e] = V[e];"),
    ("e", "if (U[e] TEST U[e + 1]) { t = U[e]; U[e] = U[e + 1]; U[e + 1] = t; }"),
    ("e", "if (U[e] TEST V[p]) { t = U[e]; U[e] = V[p]; V[p] = t; x = e; }"),
    ("e", "V[e] = U[e - 1] OP U[e + 1] OP U[e + 3];"),
    ("e", "if (V[e] TEST s) U[e] = V[e] + 1; else U[e] = U[e - 1];"),
    ("e", "t = U[e - 1];", "if (t > V[e]) t = V[e];", "if (t TEST s) t = s;", "U[e] = t + 1;"),
    ("e", "U[e + 1] = U[e] OP s;", "U[e] = U[e - 1] OP V[e];"),
    ("e", "if (U[e] TEST s) { V[y] = U[e]; y = y + 1; }"),
    ("e", "t = U[e];", "if (t TEST s) { U[e] = U[y]; U[y] = t; y = y + 1; }"),
    ("e", "if (e TEST p) V[e] = s; else s = s + V[e];"),
    ("e", "if (e TEST x) V[e] = s; else s = s + V[e];"),
    ("e", "if (x TEST C) V[e] = V[e] + 1; else s = s - V[e];"),
    ("e", "if (x TEST p) { s = s + V[e]; x = p; }", "V[e] = s;"),
    ("e", "V[p] = V[p] + V[e];"),
    ("e", "t = U[p];", "U[e] = t + 1;", "s = s + U[p];"),
    ("e", "U[p] = e;", "s = s + U[e];", "U[p] = s;"),
    ("e", "V[p] = t;", "s = s + V[e];"),
    ("e", "if (V[e] TEST t) break;", "x = e;"),
    ("e", "x = x + e * C + p;"),
    ("e", "x = x / 2 + (n - p * (e - m));", "if (e * p TEST x) x = x - e * p;"),
    ("e", "x = (x + e) % D;"),
    ("e", "x = (x + p) % D;"),
    ("e", "x = x SCALE;"),
    ("r", "x = x SCALE;"),
    ("e", "if (x % 2) V[e] = V[e] + p / (x % 2);"),
    ("e", "if (x >= 0 && x < l) s = s + V[x];", "V[e] = s;"),
    ("e", "T own[4] = {C, C, C};", "V[e] = own[e % 4];"),
    ("e", "T own[4] = {C, C};", "s = s + own[e % 4];", "if (e TEST p) own[1] = s;", "t = own[1];"),
    ("e", "T own[24] = {s};", "own[e % 24] = V[e];", "s = own[p % 24] + own[23] + own[0];"),
]
CALLS: list[Shape] = [
    ("r", "t = G;", "V[r - 4] = s;", "s = G;"),
    ("r", "t = G;", "calls = calls + r;", "s = s + t;"),
    ("r", "t = G;", "u[5] = t + r;", "s = s OP t;"),
]
INTEGER_LOOPS: list[Shape] = [
    ("e", "V[e] = V[e] / D + V[e] % D;"),
    ("e", "if (x > 0) V[e] = V[e] / x + V[e] % x;"),
    ("e", "V[e] = V[e] / (x % 1000 - 1002) + e % p;"),
    ("e", "s = (s + V[e]) % 1000000007;"),
    ("e", "V[e] = (V[e] + x) % 1000000007;", "x = x * 3 + e;"),
    ("e", "U[e] = (U[e - 1] + U[e - 2]) % 998244353;"),
    ("e", "if (x > 0) s = (s + V[e]) % x;"),
    ("e", "U[e] = (U[e - 1] + V[e]) % (x % 1000 + 1002);"),
    ("e", "T z = V[e]; if (s < z) z = s; s = X; if (z < s) s = z;", "s = s + 1;"),
    ("e", "T z = V[e]; if (s > z) z = s; s = X; if (z TEST s) s = z;", "s = s - 1;"),
    ("e", "s = s * C + V[e];", "U[e] = s;"),
    ("e", "s = s + 2;", "if (V[e] < s) s = V[e];", "U[e] = s;"),
    ("e", "s = s % 64;", "if (s < 0) s = s + 64;", "U[e] = s;", "s = s * C + V[e];"),
    ("e", "s = s + V[e] * p;", "V[e] = s % 10000;", "s = s / 10000;"),
    ("e", "U[e + 1] = U[e + 1] + U[e] / 8;", "U[e] = U[e] % 8;"),
    ("e", "s = s + x % 2;", "x = x / 2;"),
    ("e", "U[(V[e] % 4 + 4) % 4] = U[e] + 1;"),
]
# One more statement, at any depth of a shape, may forbid what the shape alone allows.
INTRUDERS = [
    "t = X;",
    "t = X;",
    "t = X;",
    "X = t;",
    "X = s;",
    "X = X OP t;",
    "s = s + X;",
    "s = t;",
    "x = _;",
    "x = x + _;",
    "if (X TEST t) X = s;",
    "if (X TEST C) t = X;",
    "if (_ TEST p) X = t;",
    "if (_ TEST _) s = s + X;",
    "if (_ TEST p) { LEAVE }",
    "if (X TEST C) { LEAVE }",
]

# The three parts of a recursive function. It is pure, or reads what changes, or is all but pure.
BASE_CASES = ["s", "s + d", "C", "pu[d + 1]", "s + calls", "u[5] OP s"]
SIDE_EFFECTS = [
    *[""] * 5,
    "if (d == 3) calls = calls + 1;",
    "if (s TEST C) pu[d] = s;",
    "if (d == 2) u[5] = s;",
]
RECURSIVE_CASES = [
    "t = g(d - 1, s, pu); s = g(d - 2, s, pu); return t OP s;",
    "t = H(d - 1, s + 1, pu); s = H(d - 2, -s, pu); return t OP s;",
    "t = g(d - 2, s, pu); if (t TEST C) return t; return H(d - 1, t, pu);",
    "T own[8] = {s, d, pu[1]}; t = H(d - 1, s, own); s = g(d - 2, s, own); return t - s;",
    "t = H(d - 1, s, pu); return t OP s;",
    "if (s TEST C) t = g(d - 1, s, pu); else t = s; return t;",
    "t = g(d - 1, s, pu); return t * d;",
    "t = g(d - 2, s + 1, pu); return s * t;",
    "t = pu[1]; s = g(d - 1, s OP d, pu); return t OP s;",
]
