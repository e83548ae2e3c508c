int main(void) {
    signed char c = 777;
    short s = 70000;
    c = s;
    return c;
}
