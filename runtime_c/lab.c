// How a lab program or a bare expression prints its result. SysY's library has the same two
// functions, but also reports its timers at exit.
#include <stdio.h>

void putint(int number) { printf("%d", number); }

void putch(int character) { putchar(character); }
