"""As much of Linux as one thread of musl needs. Any other system call fails, `clone` among them."""

from __future__ import annotations

import errno
import os
import signal
import struct
import sys
import time
from collections.abc import Sequence
from typing import Any, NoReturn

import unicorn as uc
from unicorn import arm_const, x86_const

from driver.toolchain.emulator.machines import THREAD_SEGMENT, Machine, describe_segment
from driver.toolchain.emulator.memory import TOP, Memory, pages

# These are Linux's numbers, which need not be the host's.
ENOSYS, ENOTTY, EEXIST = 38, 25, 17
SIGILL, SIGFPE, SIGSEGV = 4, 8, 11
SA_ONSTACK = 0x0800_0000
MAP_FIXED, MAP_ANONYMOUS, MAP_32BIT, MAP_FIXED_NOREPLACE = 0x10, 0x20, 0x40, 0x10_0000
MADV_DONTNEED, TIOCGWINSZ, ARCH_SET_FS = 4, 0x5413, 0x1002
OPEN_FLAGS = {1: os.O_WRONLY, 2: os.O_RDWR, 0o100: os.O_CREAT, 0o200: os.O_EXCL,
              0o1000: os.O_TRUNC, 0o2000: os.O_APPEND}  # fmt: skip


class Kernel:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.cpu = machine, uc.Uc(machine.architecture, machine.mode)
        self.memory = Memory(self.cpu)
        self.word = "I" if machine.word_bytes == 4 else "Q"
        self.handlers: dict[int, Sequence[int]] = {}  # The function and flags for each signal.
        self.alternate_stack = 0
        self.signal, self.bad_address = SIGILL, 0  # Why the CPU has stopped, when it does.
        machine.set_up(self.cpu)
        self.cpu.hook_add(uc.UC_HOOK_INTR, self.on_interrupt)
        self.cpu.hook_add(uc.UC_HOOK_MEM_INVALID, self.on_bad_access)
        if not machine.trap:
            self.cpu.hook_add(uc.UC_HOOK_INSN, self.on_call, aux1=x86_const.UC_X86_INS_SYSCALL)

    def run(self, entry: int, stack_pointer: int) -> NoReturn:
        self.cpu.reg_write(self.machine.sp, stack_pointer)
        while True:
            try:
                self.cpu.emu_start(entry, TOP)
            except uc.UcError as error:
                if error.errno == uc.UC_ERR_INSN_INVALID:
                    self.signal = SIGILL
            entry = self.deliver_signal()

    def deliver_signal(self) -> int:
        """Set up the call of the handler, and give its address. It runs once and cannot return."""
        handler, flags = self.handlers.pop(self.signal, (0, 0))
        if handler in (0, 1):  # SIG_DFL and SIG_IGN.
            die_of(self.signal)
        top = self.alternate_stack if flags & SA_ONSTACK else 0
        info = ((top or self.cpu.reg_read(self.machine.sp)) - 2048) & -16
        arguments = [self.signal, info, info + 128]
        siginfo = "<iiiI" if self.word == "I" else "<iii4xQ"  # Number, errno, code and address.
        self.memory.write(info, struct.pack(siginfo, self.signal, 0, 1, self.bad_address))
        stack_pointer = info - 16
        if self.machine.link is None:
            stack_pointer -= self.machine.word_bytes
            self.write_words(stack_pointer, [0, *arguments][: 1 if self.word == "Q" else 4])
        else:
            self.cpu.reg_write(self.machine.link, 0)
        for register, value in zip(self.machine.handler_arguments, arguments, strict=False):
            self.cpu.reg_write(register, value)
        self.cpu.reg_write(self.machine.sp, stack_pointer)
        return handler

    def on_bad_access(self, cpu: uc.Uc, kind: int, address: int, *_: Any) -> bool:
        self.signal, self.bad_address = SIGSEGV, address
        return False

    def on_interrupt(self, cpu: uc.Uc, number: int, _: Any) -> None:
        if number in self.machine.trap:
            self.on_call()
            return
        if self.machine.architecture == uc.UC_ARCH_X86:
            self.signal = SIGFPE if number == 0 else SIGSEGV
        cpu.emu_stop()

    def on_call(self, *_: Any) -> None:
        machine, read = self.machine, self.cpu.reg_read
        result = -ENOSYS
        if name := machine.calls.get(read(machine.call_number)):
            method = getattr(self, name)
            wanted = machine.call_arguments[: method.__code__.co_argcount - 1]
            try:
                result = method(*[read(register) for register in wanted]) or 0
            except OSError as error:
                result = -(error.errno or errno.EIO)
            except OverflowError:
                result = -errno.EINVAL
        self.cpu.reg_write(machine.call_result, result % (1 << 8 * machine.word_bytes))

    def read_words(self, address: int, count: int) -> Sequence[int]:
        data = self.memory.read(address, count * self.machine.word_bytes)
        return struct.unpack(f"<{count}{self.word}", data)

    def write_words(self, address: int, words: Sequence[int]) -> None:
        self.memory.write(address, struct.pack(f"<{len(words)}{self.word}", *words))

    def buffers(self, vector: int, count: int) -> list[tuple[int, int]]:
        words = self.read_words(vector, 2 * count)
        return list(zip(words[::2], words[1::2], strict=True))

    # Files.

    def read(self, file: int, address: int, size: int) -> int:
        self.memory.write(address, data := os.read(file, size))
        return len(data)

    def readv(self, file: int, vector: int, count: int) -> int:
        buffers = self.buffers(vector, count)
        data, done = os.read(file, sum(size for _, size in buffers)), 0
        for address, size in buffers:
            self.memory.write(address, data[done : done + size])
            done += size
        return len(data)

    def write(self, file: int, address: int, size: int) -> int:
        return os.write(file, self.memory.read(address, size))

    def writev(self, file: int, vector: int, count: int) -> int:
        return os.write(file, b"".join(self.memory.read(*b) for b in self.buffers(vector, count)))

    def open(self, name: int, flags: int, mode: int) -> int:
        path = self.memory.bytes[name : self.memory.bytes.find(b"\0", name)]
        host_flags = sum(host for linux, host in OPEN_FLAGS.items() if flags & linux)
        return os.open(path, host_flags | getattr(os, "O_BINARY", 0), mode & 0o777)

    def openat(self, folder: int, name: int, flags: int, mode: int) -> int:
        return self.open(name, flags, mode)  # musl's `open` passes the working directory.

    def close(self, file: int) -> None:
        os.close(file)

    def lseek(self, file: int, offset: int, whence: int) -> int:
        return os.lseek(file, offset - (offset >> 63 << 64), whence)

    def llseek(self, file: int, high: int, low: int, result: int, whence: int) -> None:
        self.memory.write(result, struct.pack("<q", self.lseek(file, high << 32 | low, whence)))

    def ioctl(self, file: int, request: int) -> int:
        """musl asks for the window's size only to choose how to buffer."""
        return 0 if request == TIOCGWINSZ and os.isatty(file) else -ENOTTY

    # Memory.

    def mmap(self, address: int, size: int, access: int, flags: int) -> int:
        if not flags & MAP_ANONYMOUS:
            return -errno.ENODEV
        if flags & MAP_FIXED:
            self.memory.unmap(address, size)
        elif not self.memory.is_free(address, size):
            if flags & MAP_FIXED_NOREPLACE:
                return -EEXIST
            address = self.memory.find_room(size, 1 << 31 if flags & MAP_32BIT else TOP)
        self.memory.map(address, size, access & 7)
        return address

    def munmap(self, address: int, size: int) -> None:
        self.memory.unmap(address, size)

    def mprotect(self, address: int, size: int, access: int) -> None:
        self.memory.protect(pages(address, size), access & 7)

    def madvise(self, address: int, size: int, advice: int) -> None:
        if advice == MADV_DONTNEED:
            self.memory.clear(pages(address, size))

    # The thread, its signals and its end.

    def set_thread_area(self, description: int) -> None:
        describe_segment(self.cpu, THREAD_SEGMENT, self.read_words(description, 2)[1], privilege=3)
        self.write_words(description, [THREAD_SEGMENT])

    def arch_prctl(self, code: int, address: int) -> int:
        if code != ARCH_SET_FS:
            return -errno.EINVAL
        self.cpu.reg_write(x86_const.UC_X86_REG_FS_BASE, address)
        return 0

    def set_tls(self, address: int) -> None:
        self.cpu.reg_write(arm_const.UC_ARM_REG_C13_C0_3, address)

    def getpid(self) -> int:
        return os.getpid()

    gettid = set_tid_address = getpid

    def clock_gettime(self, clock: int, result: int) -> None:
        now = {0: time.time_ns, 2: time.process_time_ns}.get(clock, time.monotonic_ns)()
        self.memory.write(result, struct.pack("<qq", *divmod(now, 10**9)))

    def sigaction(self, number: int, action: int) -> None:
        if action:
            self.handlers[number] = self.read_words(action, 2)

    def sigprocmask(self) -> None:
        """No signal comes from outside, so there is none to block."""

    def sigaltstack(self, stack: int) -> None:
        if stack:
            start, _, size = self.read_words(stack, 3)
            self.alternate_stack = start + size

    def kill(self, process: int, number: int) -> int:
        return die_of(number) if process == os.getpid() and number else -errno.EPERM

    tkill = kill

    def exit(self, status: int) -> NoReturn:
        os._exit(status & 0xFF)

    exit_group = exit


def die_of(number: int) -> NoReturn:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # The core would be Python's.
        if number != signal.SIGKILL:
            signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(128 + number)
