int getchar(void);
int main(void) {
    unsigned char a = getchar(), b = 200;
    return (a + b) / 4;
}
