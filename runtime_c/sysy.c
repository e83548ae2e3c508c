/* SysY's library, with the contest judge's names and formats. Integers are read and written
   here, since scanf and printf would take longer than many a program's real work. */

#define _POSIX_C_SOURCE 200809L

#include "sysy.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

/* At the end of the input this gives 0, and so does getfloat. */
int getint(void) {
    int byte;
    do byte = getchar_unlocked();
    while (byte == ' ' || (byte >= '\t' && byte <= '\r'));
    int negative = byte == '-';
    if (negative || byte == '+') byte = getchar_unlocked();
    unsigned number = 0;
    for (; byte >= '0' && byte <= '9'; byte = getchar_unlocked()) number = number * 10 + (byte - '0');
    ungetc(byte, stdin);
    return (int)(negative ? -number : number);
}

int getch(void) { return getchar_unlocked(); }

float getfloat(void) {
    float number;
    return scanf("%a", &number) == 1 ? number : 0;
}

int getarray(int a[]) {
    int count = getint();
    for (int i = 0; i < count; i++) a[i] = getint();
    return count;
}

int getfarray(float a[]) {
    int count = getint();
    for (int i = 0; i < count; i++) a[i] = getfloat();
    return count;
}

void putint(int number) {
    char digits[10];
    int count = 0;
    unsigned rest = number < 0 ? -(unsigned)number : (unsigned)number;
    do digits[count++] = '0' + rest % 10;
    while (rest /= 10);
    if (number < 0) putchar_unlocked('-');
    while (count) putchar_unlocked(digits[--count]);
}

void putch(int byte) { putchar_unlocked(byte); }

/* musl and glibc spell only subnormal doubles differently, and no float is one. */
void putfloat(float number) { printf("%a", number); }

void putarray(int count, int a[]) {
    putint(count);
    putch(':');
    for (int i = 0; i < count; i++) {
        putch(' ');
        putint(a[i]);
    }
    putch('\n');
}

void putfarray(int count, float a[]) {
    putint(count);
    putch(':');
    for (int i = 0; i < count; i++) {
        putch(' ');
        putfloat(a[i]);
    }
    putch('\n');
}

void putf(char format[], ...) {
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
}

enum { MOST_SPANS = 1024 }; /* Later ones count only towards the total. */

static struct { int from, to; long long microseconds; } spans[MOST_SPANS];
static int span_count, start_line;
static long long start_time, total_time;

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

void _sysy_starttime(int line) {
    start_line = line;
    start_time = now();
}

void _sysy_stoptime(int line) {
    long long elapsed = now() - start_time;
    total_time += elapsed;
    if (span_count < MOST_SPANS) {
        spans[span_count].from = start_line;
        spans[span_count].to = line;
        spans[span_count++].microseconds = elapsed;
    }
}

static void print_duration(long long microseconds) {
    int seconds = (int)(microseconds / 1000000);
    fprintf(stderr, "%dH-%dM-%dS-%dus\n", seconds / 3600, seconds / 60 % 60, seconds % 60,
            (int)(microseconds % 1000000));
}

__attribute__((destructor)) static void report_times(void) {
    fflush(stdout);
    for (int i = 0; i < span_count; i++) {
        fprintf(stderr, "Timer@%04d-%04d: ", spans[i].from, spans[i].to);
        print_duration(spans[i].microseconds);
    }
    fputs("TOTAL: ", stderr);
    print_duration(total_time);
}
