int main(void) {
    unsigned char c = 250;
    int n = 7;
    c += 10;
    n *= 1.5;
    c /= -2;
    return (c -= n) / 2;
}
