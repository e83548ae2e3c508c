int main(void) {
    unsigned char c = 255;
    int i = -16;
    unsigned long long n = 2;
    return ((c << 4) >> 8) + ((i >> n) < 0) + (c >> c % 2);
}
