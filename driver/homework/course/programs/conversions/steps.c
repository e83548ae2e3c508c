int main(void) {
    unsigned char c = 255;
    _Bool b = 1;
    int before = c++, after = --c, flag = b++;
    return (before == 255) + 2 * (after == 255) + 4 * (++c == 0) + 8 * flag + 16 * b;
}
