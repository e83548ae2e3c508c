int main(void) {
    unsigned char c = 1;
    unsigned short s = 2;
    return (~c < 0) + 2 * (-s < 0) + 4 * (-1u > 0) + 8 * !c + +c;
}
