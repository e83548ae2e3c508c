int main(void) {
    unsigned char a = 200, b = 100;
    return (a + b) / 4;
}
