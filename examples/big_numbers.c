/* Integers of any size, in base one billion: factorials, Fibonacci numbers and powers. */

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BASE UINT32_C(1000000000)
#define BASE_DIGITS 9
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef struct {
    uint32_t *limbs; /* The least significant comes first. */
    size_t length;
} Big;

_Static_assert((uint64_t)BASE * BASE < UINT64_MAX / 2, "a product and a carry must fit");

static Big with_room(size_t length) {
    Big number = {calloc(length, sizeof(uint32_t)), length};
    assert(number.limbs);
    return number;
}

static Big trimmed(Big number) {
    while (number.length > 1 && number.limbs[number.length - 1] == 0) number.length--;
    return number;
}

static Big from(uint64_t value) {
    Big number = with_room(3);
    for (uint32_t *limb = number.limbs; value; value /= BASE) *limb++ = value % BASE;
    return trimmed(number);
}

static Big add(Big a, Big b) {
    Big sum = with_room(MAX(a.length, b.length) + 1);
    uint32_t carry = 0;
    for (size_t i = 0; i < sum.length; i++) {
        carry += (i < a.length ? a.limbs[i] : 0) + (i < b.length ? b.limbs[i] : 0);
        sum.limbs[i] = carry % BASE;
        carry /= BASE;
    }
    return trimmed(sum);
}

static Big multiply(Big a, Big b) {
    Big product = with_room(a.length + b.length);
    for (size_t i = 0; i < a.length; i++) {
        uint64_t carry = 0;
        for (size_t j = 0; j < b.length || carry; j++) {
            carry += product.limbs[i + j];
            if (j < b.length) carry += (uint64_t)a.limbs[i] * b.limbs[j];
            product.limbs[i + j] = (uint32_t)(carry % BASE);
            carry /= BASE;
        }
    }
    return trimmed(product);
}

static void replace(Big *target, Big value) {
    free(target->limbs);
    *target = value;
}

static Big factorial(unsigned n) {
    Big result = from(1), factor = {0};
    while (n > 1) {
        replace(&factor, from(n--));
        replace(&result, multiply(result, factor));
    }
    free(factor.limbs);
    return result;
}

static Big fibonacci(unsigned n) {
    Big pair[2] = {from(0), from(1)};
    for (unsigned i = 0; i < n; i++) replace(&pair[i % 2], add(pair[0], pair[1]));
    free(pair[(n + 1) % 2].limbs);
    return pair[n % 2];
}

static Big power_of_two(unsigned n) {
    Big result = from(1), square = from(2);
    do {
        if (n & 1) replace(&result, multiply(result, square));
        replace(&square, multiply(square, square));
    } while (n >>= 1);
    free(square.limbs);
    return result;
}

static char *decimal(Big number) {
    char *text = malloc(number.length * BASE_DIGITS + 1), *end = text;
    end += sprintf(end, "%" PRIu32, number.limbs[number.length - 1]);
    for (size_t i = number.length - 1; i-- > 0;)
        end += sprintf(end, "%0*" PRIu32, BASE_DIGITS, number.limbs[i]);
    return text;
}

int main(void) {
    const struct task {
        const char *format;
        Big (*compute)(unsigned);
        unsigned argument;
    } tasks[] = {{"%u!", factorial, 40}, {"fib(%u)", fibonacci, 200}, {"2^%u", power_of_two, 190}, {0}};
    for (const struct task *task = tasks; task->compute; task++) {
        Big result = task->compute(task->argument);
        char *digits = decimal(result);
        printf(task->format, task->argument);
        printf(" = %s (%zu digits)\n", digits, strlen(digits));
        free(digits);
        free(result.limbs);
    }
    return 0;
}
