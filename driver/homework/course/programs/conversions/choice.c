int main(void) {
    char yes = 1;
    short s = -1;
    double d = yes ? s : 1u;
    return (d > 0) + 2 * ((yes ? 1 : 2.0) / 2 > 0) + 4 * (yes ? s : yes) + (0.5 && s);
}
