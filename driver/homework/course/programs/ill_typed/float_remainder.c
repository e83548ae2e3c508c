int main(void) { return 777 % 2.0; }
