int main(void) {
    int i = -1;
    unsigned u = 1;
    long l = -1;
    unsigned long long w = 1;
    return (i < u) + 2 * (l < u) + 4 * (l < w) + 8 * (u > (short)i);
}
