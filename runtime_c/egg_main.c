/* Starting and stopping an Egg-Eater program.
 *
 * The program runs on a large stack of its own, above a guard area. Touching that area raises a
 * signal, which becomes the error "stack exhausted": so compiled code needs no stack check. */
#define _GNU_SOURCE
#include "egg.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STACK_BYTES (256 * MIB)

static char *guard;
static size_t guard_bytes;

char *egg_map(uintptr_t hint, size_t size) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *start = mmap((void *)hint, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (start == MAP_FAILED) return NULL;
    /* Huge pages spare a large program most of its page faults. A small one stays near the ends. */
    if (size > 4 * MIB) madvise(start + 2 * MIB, size - 4 * MIB, MADV_HUGEPAGE);
    return start;
}

void egg_fail(int status, const char *message) {
    egg_flush();
    (void)!write(STDERR_FILENO, message, strlen(message));
    _exit(status);
}

/* Compiled code jumps to these from anywhere, with its stack aligned in any way. */
#if defined(__i386__) || defined(__x86_64__)
#define REALIGNED __attribute__((force_align_arg_pointer))
#else
#define REALIGNED
#endif
#define ERROR(name, status, message) \
    REALIGNED _Noreturn void name(void) { egg_fail(status, "error: " message "\n"); }

ERROR(egg_expected_a_number, 1, "expected a number")
ERROR(egg_expected_a_boolean, 2, "expected a boolean")
ERROR(egg_overflow, 3, "overflow")
ERROR(egg_expected_tuple, 4, "expected tuple")
ERROR(egg_expected_number, 4, "expected number")
ERROR(egg_index_too_small, 4, "index too small")
ERROR(egg_index_too_large, 4, "index too large")

static void on_fault(int number, siginfo_t *fault, void *context) {
    (void)number, (void)context;
    if ((uintptr_t)fault->si_addr - (uintptr_t)guard < guard_bytes)
        egg_fail(5, "error: stack exhausted\n");
    /* Any other fault is a wrong pass's. It happens again on return, and is then fatal. */
    egg_flush();
}

static void catch_faults(void) {
    static char spare[1 << 16];
    stack_t stack = {.ss_sp = spare, .ss_size = sizeof spare};
    struct sigaction action = {
        .sa_sigaction = on_fault,
        .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND,
    };
    sigaltstack(&stack, NULL);
    sigaction(SIGSEGV, &action, NULL);
}

static _Noreturn void run(void) {
    int status = egg_main();
    egg_flush();
    _exit(status);
}

#if defined(__x86_64__)
#define CALL_ON_STACK "mov %0, %%rsp\n call *%1"
#elif defined(__i386__)
#define CALL_ON_STACK "mov %0, %%esp\n call *%1"
#elif defined(__aarch64__)
#define CALL_ON_STACK "mov sp, %0\n blr %1"
#elif defined(__arm__)
#define CALL_ON_STACK "mov sp, %0\n blx %1"
#elif defined(__riscv)
#define CALL_ON_STACK "mv sp, %0\n jalr %1"
#endif

int main(void) {
    /* Where address space is rationed, the stack shrinks until it leaves some for the heap. */
    size_t size = STACK_BYTES;
    while (!(guard = egg_map(0, 2 * size)))
        if ((size /= 2) < MIB) egg_fail(5, "error: out of memory\n");
    munmap(guard, size - size / 4);
    guard += size - size / 4;
    guard_bytes = size / 4; /* More than any frame, so that none can step over it. */
    mprotect(guard, guard_bytes, PROT_NONE);
    catch_faults();
    __asm__ volatile(CALL_ON_STACK : : "r"(guard + guard_bytes + size), "r"(run) : "memory");
    __builtin_unreachable();
}
