int main(void) { double d = 1; return ~d; }
