int main(void) { float f = 1; return 1 << f; }
