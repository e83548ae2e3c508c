"""The walls around an answer, put up by its own process before any of its code runs.

Everywhere, a Python answer is refused the forbidden files and new processes. On Unix there are
limits on CPU time, memory and output, and root becomes a user who owns nothing. On Linux a keeper
ends whatever the answer leaves running, and Landlock holds any program to a few folders.
"""

from __future__ import annotations

import ctypes
import os
import signal
import stat
import struct
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from driver.homework.sandbox import landlock
from driver.homework.sandbox.order import OUTPUT_LIMIT, Order
from driver.processes import describe_status

PROJECT = Path(__file__).resolve().parents[3]
PACKAGES = [PROJECT / name for name in ("driver", "languages", "passes")]
SYSTEM = ["/bin", "/lib", "/lib32", "/lib64", "/nix", "/opt", "/proc", "/snap", "/sys", "/usr"]
DEVICES = ["/dev/null", "/dev/random", "/dev/urandom", "/dev/zero"]
STARTS_A_PROCESS = {
    "os.exec", "os.fork", "os.forkpty", "os.kill", "os.killpg", "os.posix_spawn", "os.spawn",
    "os.startfile", "os.system", "subprocess.Popen",
}  # fmt: skip
MOST_TASKS = 256

# From linux/prctl.h and linux/capability.h.
SET_KEEPCAPS, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVS, CAP_AMBIENT, AMBIENT_RAISE = 8, 36, 38, 47, 2
CAPABILITY_VERSION_3, DAC_READ_SEARCH = 0x20080522, 2


def confine(order: Order) -> None:
    if sys.platform == "linux":
        leave_a_keeper(order.clock_seconds)
        prctl(SET_NO_NEW_PRIVS, 1)
        tools = [] if order.is_python else toolchains(Path(order.folder))
        needed = [*system(), *libraries(), *tools]
        landlock.restrict(around(order.forbidden, needed), [order.folder, *DEVICES])
    if sys.platform != "win32":
        limit_resources(order)
        if os.geteuid() == 0:
            become_a_stranger(Path(order.folder))
    os.chdir(order.folder)
    if order.is_python:
        refuse_in_python(order.forbidden)


def prctl(option: int, *values: int) -> None:
    ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, [*values, 0, 0, 0][:4]))


def leave_a_keeper(seconds: int) -> None:
    """Returns in a new process. The old one adopts its orphans, and outlives them all."""
    prctl(SET_CHILD_SUBREAPER, 1)
    if (worker := os.fork()) == 0:
        return

    signal.signal(signal.SIGALRM, lambda *_: os.kill(worker, signal.SIGKILL))
    signal.alarm(seconds)
    ending = describe_status(os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]))
    is_in_time = signal.alarm(0) > 0
    with suppress(ChildProcessError):  # Raised once there are none.
        while True:
            os.waitpid(-1, os.WNOHANG)
            for orphan in children():
                os.kill(orphan, signal.SIGKILL)
    os.write(2, (ending if is_in_time else f"was still running after {seconds} seconds").encode())
    os._exit(0)


def children() -> Iterator[int]:
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError):
            parent = Path("/proc", pid, "stat").read_bytes().rpartition(b")")[2].split()[1]
            if int(parent) == os.getpid():
                yield int(pid)


def limit_resources(order: Order) -> None:
    import resource

    for kind, soft, hard in [
        (resource.RLIMIT_CPU, order.cpu_seconds, order.cpu_seconds + 1),
        # Not the address space, of which Java, Go and OCaml reserve far more than they use.
        (resource.RLIMIT_DATA, order.megabytes << 20, order.megabytes << 20),
        (resource.RLIMIT_FSIZE, OUTPUT_LIMIT, OUTPUT_LIMIT),
        (resource.RLIMIT_CORE, 0, 0),
        # The count is for the whole user, so it suits only one who runs nothing else.
        *[(resource.RLIMIT_NPROC, MOST_TASKS, MOST_TASKS)] * (os.geteuid() == 0),
    ]:
        with suppress(ValueError):  # The limit is lower already, or this system lacks it.
            resource.setrlimit(kind, (soft, hard))


def become_a_stranger(folder: Path) -> None:
    """Each run has a user of its own, so that two cannot reach one another."""
    user = 50_000 + os.getpid() % 10_000
    # A Python that was installed in root's home is out of any other user's reach.
    must_read = sys.platform == "linux" and not all(map(is_public, [*libraries(), folder.parent]))
    try:
        for inner, _, files in os.walk(folder):
            for path in [inner, *(os.path.join(inner, name) for name in files)]:
                os.lchown(path, user, user)
        os.setgroups([])
    except OSError:
        return  # This is root only in name, as in a container that maps a single user.
    os.setgid(user)
    if must_read:
        prctl(SET_KEEPCAPS, 1)
    os.setuid(user)
    if must_read:  # Where there is Landlock, it still decides what may be read.
        header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION_3, 0))
        ctypes.CDLL(None).capset(header, struct.pack("6I", *[1 << DAC_READ_SEARCH] * 3, 0, 0, 0))
        prctl(CAP_AMBIENT, AMBIENT_RAISE, DAC_READ_SEARCH)


def libraries() -> list[Path]:
    """Python, its packages and ours; not the rest of a checkout, whose history has the passes."""
    folders = {Path(each).resolve() for each in (sys.prefix, sys.base_prefix, *sys.path)}
    if (PROJECT / "pyproject.toml").exists():
        folders.discard(PROJECT)
    return [folder for folder in [*folders, *PACKAGES] if folder.exists()]


def is_public(folder: Path) -> bool:
    return all(each.stat().st_mode & stat.S_IXOTH for each in (folder, *folder.parents))


def system() -> list[Path]:
    settings = [each for each in Path("/etc").glob("*") if each.exists()]
    return [*map(Path, SYSTEM), *(each for each in settings if each.stat().st_mode & stat.S_IROTH)]


def around(forbidden: Sequence[str], paths: Sequence[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder that holds something forbidden is allowed in parts."""
    closed = set(map(Path, forbidden))
    split = {folder for path in closed for folder in path.parents}
    waiting = [path.resolve() for path in paths]
    while waiting:
        path = waiting.pop()
        if path in split:
            waiting += [each for each in path.glob("*") if not each.is_symlink()]
        elif not closed.intersection([path, *path.parents]):
            yield path


def toolchains(own: Path) -> Iterator[Path]:
    """What is on the path, with the libraries beside it."""
    import pwd

    home = next((user.pw_dir for user in pwd.getpwall() if user.pw_uid == os.getuid()), "/")
    too_wide = {Path(home), Path(home, ".local"), *Path(home).parents, *own.parents, PROJECT}
    for folder in (Path(each) for each in os.get_exec_path() if os.path.isabs(each)):
        yield from [each for each in (folder, folder.parent) if each.resolve() not in too_wide]


def refuse_in_python(forbidden: Sequence[str]) -> None:
    """This stops the plain ways on any system, and says why. Landlock stops the rest."""
    closed = tuple(os.path.join(path, "") for path in forbidden)

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event in STARTS_A_PROCESS:
            raise PermissionError("a pass in Python may not start or signal a process")
        if event == "open" and not isinstance(args[0], int):
            path = os.path.realpath(os.fsdecode(args[0]))
            if os.path.join(path, "").startswith(closed):
                raise PermissionError(f"an answer may not use {os.path.basename(path)}")

    sys.addaudithook(audit)
