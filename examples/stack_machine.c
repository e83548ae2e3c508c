/* Compiles formulas to a stack machine's code, and runs that. */

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define OPCODES(X) X(PUSH) X(ADD) X(SUBTRACT) X(MULTIPLY) X(DIVIDE) X(NEGATE) X(APPLY)
#define AS_ENUMERATOR(name) name,
#define AS_STRING(name) [name] = #name,

enum opcode { OPCODES(AS_ENUMERATOR) };
static const char *const NAMES[] = {OPCODES(AS_STRING)};

struct instruction {
    enum opcode op;
    union {
        double number;
        double (*function)(double);
    };
};

struct compiler {
    const char *at;
    struct instruction code[32];
    int length;
    bool failed;
};

static double square(double x) { return x * x; }

static const struct {
    const char *name;
    double (*function)(double);
} FUNCTIONS[] = {{"sqrt", sqrt}, {"floor", floor}, {"square", square}};

static void emit(struct compiler *c, struct instruction instruction) {
    assert(c->length < (int)COUNT(c->code));
    c->code[c->length++] = instruction;
}

static bool accept(struct compiler *c, const char *text) {
    while (isspace((unsigned char)*c->at)) c->at++;
    if (strncmp(c->at, text, strlen(text))) return false;
    c->at += strlen(text);
    return true;
}

static void sum(struct compiler *c);

static void factor(struct compiler *c) {
    for (size_t i = 0; i < COUNT(FUNCTIONS); i++) {
        if (accept(c, FUNCTIONS[i].name)) {
            factor(c);
            emit(c, (struct instruction){APPLY, .function = FUNCTIONS[i].function});
            return;
        }
    }
    if (accept(c, "-")) {
        factor(c);
        emit(c, (struct instruction){.op = NEGATE});
    } else if (accept(c, "(")) {
        sum(c);
        c->failed |= !accept(c, ")");
    } else {
        char *end;
        emit(c, (struct instruction){PUSH, {strtod(c->at, &end)}});
        c->failed |= end == c->at;
        c->at = end;
    }
}

static void product(struct compiler *c) {
    factor(c);
    for (bool times; (times = accept(c, "*")) || accept(c, "/");) {
        factor(c);
        emit(c, (struct instruction){.op = times ? MULTIPLY : DIVIDE});
    }
}

static void sum(struct compiler *c) {
    product(c);
    for (bool plus; (plus = accept(c, "+")) || accept(c, "-");) {
        product(c);
        emit(c, (struct instruction){.op = plus ? ADD : SUBTRACT});
    }
}

static double run(const struct instruction *next, int length) {
    double stack[16], *top = stack;
    for (; length--; next++) {
        printf(" %s", NAMES[next->op]);
        switch (next->op) {
        case PUSH: *top++ = next->number; break;
        case ADD: top--, top[-1] += *top; break;
        case SUBTRACT: top--, top[-1] -= *top; break;
        case MULTIPLY: top--, top[-1] *= *top; break;
        case DIVIDE: top--, top[-1] /= *top; break;
        case NEGATE: top[-1] = -top[-1]; break;
        case APPLY: top[-1] = next->function(top[-1]); break;
        }
    }
    return stack[0];
}

int main(void) {
    const char *formulas[] = {"1 + 2 * 3", "sqrt(square 3 + square 4)", "-floor 2.5 / 0", "(1 +"};
    for (size_t i = 0; i < COUNT(formulas); i++) {
        struct compiler c = {formulas[i]};
        sum(&c);
        printf("%s:", formulas[i]);
        if (c.failed || *c.at) {
            printf(" error at column %d\n", (int)(c.at - formulas[i]) + 1);
            continue;
        }
        double result = run(c.code, c.length);
        printf(isinf(result) ? " => %g, which is too far\n" : " => %g\n", result);
    }
}
