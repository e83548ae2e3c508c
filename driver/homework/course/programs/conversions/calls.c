int printf(const char *, ...);
unsigned char low(long n) { return n; }
double half(double x) { return x / 2; }
_Bool truth(_Bool b) { return b; }
int main(void) {
    short s = -2;
    char c = 65;
    printf("%d %c %d %g %d\n", s, c, low(s), half(c), truth(256) + truth(0.5));
    return 0;
}
