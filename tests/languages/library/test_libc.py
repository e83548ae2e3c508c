"""The interpreters' C library does what the one that executables link does."""

# ruff: noqa: E501 (a program to a line)

import pytest

HEADERS = "".join(
    f"#include <{h}.h>\n" for h in ("ctype", "errno", "math", "stdio", "stdlib", "string")
)
FORMATS = r"""
printf("[%5d|%-5d|%05d|%+d|% d|%.3d|%8.3d|%.0d|%*d]", 42, 42, -42, 1, 1, 7, -7, 0, -4, 5);
printf("[%u|%x|%#X|%#o|%#x|%hhd|%hu|%ld|%llu|%zu]", -1, 255, 255, 8, 0, 200, -1, -1L, -1LL, sizeof 1);
printf("[%c|%3c|%s|%6s|%-6s|%.2s|%.*s|%%]", 'a', 'b', "text", "ab", "ab", "xyz", 1, "xyz");
printf("[%f|%.0f|%8.2f|%08.2f|%e|%G|%g|%#g|%5f]", .1, 2.5, -1.005, -1.5, 12345.678, 1e-10, 1e5, 1., INFINITY);
printf("[%a|%a|%.2a|%A|%a]", 1., -0., 1.999, 0.1, 5e-324);
char b[8]; printf("%d %s", snprintf(b, sizeof b, "%d", 123456789), b);
"""
SCANNING = r"""
int a, b, n; char word[9], set[9], c, line[6]; double d; unsigned x;
printf("%d ", scanf("%d,%i %3s%[a-z] %c%lf %*d %x%n", &a, &b, word, set, &c, &d, &x, &n));
printf("%d %d %s %s %c %g %x %d|", a, b, word, set, c, d, x, n);
ungetc('!', stdin);
while (fgets(line, sizeof line, stdin)) printf("<%s>", line);
printf("%d %d %d", feof(stdin), scanf("%d", &a), sscanf("x", "%d", &a));
"""
TEXT = r"""
char s[32] = "a,b;;c", *end, *copy = strdup("Hello");
for (char *t = strtok(s, ",;"); t; t = strtok(NULL, ",;")) fputs(t, stdout);
strncat(strcat(strcpy(s, copy), ", "), "world!", 5); memmove(s + 1, s, 3); strncpy(copy, "x", 3);
printf("%s %zu %s %s %s %zu ", s, strlen(s), strchr(s, 'l'), strrchr(s, 'l'), strstr(s, "wo"), strcspn(s, ","));
printf("%d %d %d %d ", strcmp("a", "b") < 0, strncmp("ab", "ac", 1), memcmp(copy, "x\0\0l", 4), atoi(" -12x"));
long n = strtol("0x1fz", &end, 0); printf("%ld %s %llu ", n, end, strtoull("-1", 0, 10));
long long big = strtoll("99999999999999999999", 0, 10); printf("%lld %d %g ", big, errno == ERANGE, atof("1e3"));
for (int c = -1; c < 256; c += 9) printf("%d%d%d%x", !!isalnum(c), !!ispunct(c), !!(isspace)(c), toupper(c));
"""
NUMBERS = r"""
int e; double w; printf("%d ", rand()); srand(7); printf("%d ", rand()); printf("%d %d ", rand(), abs(-3));
printf("%g %g %g %g %g %g %g ", sqrt(2), floor(-.5), ceil(-.5), round(2.5), rint(2.5), fmod(7, -4), cbrt(27));
printf("%g %g %g %g %g %g ", pow(2, .5), pow(0, -1), log(0), exp(1000), sinf(1), atan2(1, -1));
printf("%g %g %ld %d ", fmax(NAN, 1), fma(2, 3, 4), lround(-2.5), isnan(sqrt(-1)));
double f = frexp(12, &e) + modf(3.25, &w); printf("%g %d %g %g", f, e, w, ldexp(1, 4));
"""


@pytest.mark.parametrize(
    "body, start",
    [
        (FORMATS, b"[   42|42   |-0042|"),
        (SCANNING, b"7 12 8 abc def Z"),
        (TEXT, b"abcHHel"),
        (NUMBERS, b""),
    ],
    ids=["printf", "scanf", "strings", "numbers"],
)
def test_the_stand_in_matches_the_real_one(checked, executed, body, start):
    text, stdin = f"{HEADERS}int main(void) {{{body}}}", b"12,010\n abcdef Z1.5e1 5 ff\nthe rest\n"
    interpreted = checked(text, "c", "parse", stdin=stdin).stdout
    assert interpreted.startswith(start)
    assert interpreted == executed(text, "c", stdin=stdin).stdout
