int printf(const char *, ...);
int main(void) {
    int n = 7;
    float f = n / 2, third = 1.0f / 3;
    double d = n / 2.0f + third;
    n = d * -2;
    printf("%d %f %.10f %d\n", n, f, d, third == 1.0 / 3);
    return f;
}
