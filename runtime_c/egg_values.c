/* Egg-Eater's `print` and `==`. Both loop over a tuple's last element and recurse only on the
 * others, so a list of any length takes no stack. */
#include "egg.h"

#include <unistd.h>

static char pending[1 << 16];
static size_t pending_bytes;

void egg_flush(void) {
    size_t size = pending_bytes;
    pending_bytes = 0;
    for (size_t done = 0; done < size;) {
        ssize_t written = write(STDOUT_FILENO, pending + done, size - done);
        if (written <= 0) egg_fail(1, "error: the output cannot be written\n");
        done += written;
    }
}

static void put(const char *text) {
    for (; *text; text++) {
        if (pending_bytes == sizeof pending) egg_flush();
        pending[pending_bytes++] = *text;
    }
}

static void put_number(int32_t number) {
    char text[12] = "", *start = text + sizeof text - 1;
    uint32_t rest = number < 0 ? -number : number;
    do *--start = '0' + rest % 10;
    while (rest /= 10);
    if (number < 0) *--start = '-';
    put(start);
}

static void put_value(Value value) {
    size_t open = 0;
    for (; is_tuple(value); open++) {
        Tuple *tuple = as_tuple(value);
        put("(");
        for (uint32_t i = 0; i < tuple->length - 1; i++) {
            put_value(tuple->elements[i]);
            put(", ");
        }
        value = tuple->elements[tuple->length - 1];
    }
    if (is_number(value))
        put_number((int32_t)value >> 1);
    else
        put(value == EGG_TRUE ? "true" : value == EGG_FALSE ? "false" : "<not a value>");
    while (open--) put(")");
}

Value egg_print(Value value) {
    static int watched = -1; /* A person at a terminal sees each line at once. */
    if (watched < 0) watched = isatty(STDOUT_FILENO);
    put_value(value);
    put("\n");
    if (watched) egg_flush();
    return value;
}

Value egg_equal(Value left, Value right) {
    while (left != right) {
        if (!is_tuple(left) || !is_tuple(right)) return EGG_FALSE;
        Tuple *these = as_tuple(left), *those = as_tuple(right);
        if (these->length != those->length) return EGG_FALSE;
        uint32_t last = these->length - 1;
        for (uint32_t i = 0; i < last; i++) {
            Value one = these->elements[i], other = those->elements[i];
            if (one != other && egg_equal(one, other) == EGG_FALSE) return EGG_FALSE;
        }
        left = these->elements[last], right = those->elements[last];
    }
    return EGG_TRUE;
}
