"""What differs between the six machines, as Linux sees them: registers and system call numbers."""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import unicorn as uc
from unicorn import arm64_const, arm_const, riscv_const, x86_const

from driver.toolchain.emulator.memory import PAGE, TOP


class Machine(NamedTuple):
    architecture: int
    mode: int
    word_bytes: int
    sp: int
    trap: Sequence[int]  # The interrupts that are a system call.
    call_number: int
    call_arguments: Sequence[int]
    call_result: int
    calls: Mapping[int, str]  # The `Kernel` method for each number.
    handler_arguments: Sequence[int]  # x86-32 has none: it passes them on the stack.
    link: int | None = None  # The register that holds a return address.
    set_up: Callable[[uc.Uc], None] = lambda cpu: None
    capabilities: int = 0


def registers(constants: object, prefix: str) -> Callable[[str], list[int]]:
    return lambda names: [getattr(constants, prefix + name) for name in names.upper().split()]


def numbered(**numbers: int) -> dict[int, str]:
    return {number: name for name, number in numbers.items()}


x86 = registers(x86_const, "UC_X86_REG_")
arm = registers(arm_const, "UC_ARM_REG_")
arm64 = registers(arm64_const, "UC_ARM64_REG_")
riscv = registers(riscv_const, "UC_RISCV_REG_")

# fmt: off
OLD_32_BIT_CALLS = numbered(
    exit=1, read=3, write=4, open=5, close=6, getpid=20, kill=37, ioctl=54, munmap=91, mprotect=125,
    llseek=140, readv=145, writev=146, sigaction=174, sigprocmask=175, sigaltstack=186, mmap=192,
    gettid=224, tkill=238, clock_gettime=403,
)
X86_32_CALLS = OLD_32_BIT_CALLS | numbered(
    madvise=219, set_thread_area=243, exit_group=252, set_tid_address=258, openat=295
)
ARM_CALLS = OLD_32_BIT_CALLS | numbered(
    madvise=220, exit_group=248, set_tid_address=256, openat=322, set_tls=0xF0005
)
X86_64_CALLS = numbered(
    read=0, write=1, open=2, close=3, lseek=8, mmap=9, mprotect=10, munmap=11, sigaction=13,
    sigprocmask=14, ioctl=16, readv=19, writev=20, madvise=28, getpid=39, exit=60, kill=62,
    sigaltstack=131, arch_prctl=158, gettid=186, tkill=200, set_tid_address=218, clock_gettime=228,
    exit_group=231, openat=257,
)
GENERIC_CALLS = numbered(
    ioctl=29, openat=56, close=57, lseek=62, read=63, write=64, readv=65, writev=66, exit=93,
    exit_group=94, set_tid_address=96, clock_gettime=113, kill=129, tkill=130, sigaltstack=132,
    sigaction=134, sigprocmask=135, getpid=172, gettid=178, munmap=215, mmap=222, mprotect=226,
    madvise=233,
)
RISCV32_CALLS = GENERIC_CALLS | numbered(llseek=62, clock_gettime=403)
# fmt: on

DESCRIPTORS, THREAD_SEGMENT = TOP, 6  # x86-32 finds its thread's data through this table's entry.


def set_up_x86_32(cpu: uc.Uc) -> None:
    cpu.mem_map(DESCRIPTORS, PAGE)
    cpu.reg_write(x86_const.UC_X86_REG_GDTR, (0, DESCRIPTORS, PAGE - 1, 0))
    # Loading any segment makes unicorn work out the stack's width anew, so it needs one too.
    describe_segment(cpu, 1, base=0, privilege=0)
    cpu.reg_write(x86_const.UC_X86_REG_SS, 1 << 3)


def describe_segment(cpu: uc.Uc, index: int, base: int, privilege: int) -> None:
    """A writable 32-bit segment of 4 GiB."""
    fields = 0xFFFF, base & 0xFFFF, base >> 16 & 0xFF, 0x93 | privilege << 5, 0xCF, base >> 24
    cpu.mem_write(DESCRIPTORS + 8 * index, struct.pack("<HHBBBB", *fields))


def set_up_arm(cpu: uc.Uc) -> None:
    cpu.reg_write(arm_const.UC_ARM_REG_C1_C0_2, 0xF << 20)  # Allow VFP and NEON,
    cpu.reg_write(arm_const.UC_ARM_REG_FPEXC, 1 << 30)  # and turn them on.


def set_up_riscv(cpu: uc.Uc) -> None:
    cpu.reg_write(riscv_const.UC_RISCV_REG_MSTATUS, 3 << 13)  # Turn floating point on.


def machine(
    cpu: tuple[int, int, int],
    named: Callable[[str], list[int]],
    *,
    control: str,
    trap: Sequence[int],
    call: str,
    calls: Mapping[int, str],
    handler: str,
) -> Machine:
    """`control` is sp and any link register; `call` is the result, number and arguments."""
    (sp, *link), (result, number, *arguments) = named(control), named(call)
    returns = link[0] if link else None
    return Machine(*cpu, sp, trap, number, arguments, result, calls, named(handler), returns)


def riscv_machine(mode: int, word_bytes: int, calls: Mapping[int, str]) -> Machine:
    return machine(
        (uc.UC_ARCH_RISCV, mode, word_bytes),
        riscv,
        control="sp ra",
        trap=[8, 11],
        call="a0 a7 a0 a1 a2 a3 a4 a5",
        calls=calls,
        handler="a0 a1 a2",
    )._replace(set_up=set_up_riscv)


MACHINES = {
    ("EM_386", 32): machine(
        (uc.UC_ARCH_X86, uc.UC_MODE_32, 4),
        x86,
        control="esp",
        trap=[0x80],
        call="eax eax ebx ecx edx esi edi ebp",
        calls=X86_32_CALLS,
        handler="",
    )._replace(set_up=set_up_x86_32),
    ("EM_X86_64", 64): machine(
        (uc.UC_ARCH_X86, uc.UC_MODE_64, 8),
        x86,
        control="rsp",
        trap=[],  # It has an instruction instead.
        call="rax rax rdi rsi rdx r10 r8 r9",
        calls=X86_64_CALLS,
        handler="rdi rsi rdx",
    ),
    ("EM_ARM", 32): machine(
        (uc.UC_ARCH_ARM, uc.UC_MODE_ARM, 4),
        arm,
        control="sp lr",
        trap=[2],
        call="r0 r7 r0 r1 r2 r3 r4 r5",
        calls=ARM_CALLS,
        handler="r0 r1 r2",
    )._replace(set_up=set_up_arm, capabilities=1 << 6 | 1 << 12 | 1 << 15),  # VFP, NEON and TLS.
    ("EM_AARCH64", 64): machine(
        (uc.UC_ARCH_ARM64, uc.UC_MODE_ARM, 8),
        arm64,
        control="sp x30",
        trap=[2],
        call="x0 x8 x0 x1 x2 x3 x4 x5",
        calls=GENERIC_CALLS,
        handler="x0 x1 x2",
    ),
    ("EM_RISCV", 32): riscv_machine(uc.UC_MODE_RISCV32, 4, RISCV32_CALLS),
    ("EM_RISCV", 64): riscv_machine(uc.UC_MODE_RISCV64, 8, GENERIC_CALLS),
}
