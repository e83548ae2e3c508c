int calls;
int next(void) { return calls++; }
int main(void) {
    short a[4];
    for (char i = 0; i < 4; i++) a[i] = 10 * i;
    a[next()] += 70000;
    a[next()]--;
    return a[0] + a[1] + ++a[next()] + 50 * calls;
}
