import multiprocessing
import subprocess
import sys
import threading
from pathlib import Path

from driver.watchdog import Overtime, time_limit


def is_stopped(seconds):
    try:
        with time_limit(60), time_limit(seconds):
            while True:
                pass
    except Overtime:
        return True


def test_limits_share_one_thread():
    with time_limit(60):
        count = threading.active_count()
        with time_limit(60):
            assert threading.active_count() == count


def test_a_loop_is_stopped_here_and_in_a_forked_child():
    assert is_stopped(0.05)
    child = multiprocessing.get_context("fork").Process(target=is_stopped, args=[0.05], daemon=True)
    child.start()
    child.join(timeout=60)
    assert child.exitcode == 0


def test_no_thread_is_running_at_a_fork_and_a_limit_outlasts_one():
    script = """
import os, threading
from driver.watchdog import Overtime, time_limit

def fork():
    if os.fork() == 0:
        os._exit(0)
    os.wait()

with time_limit(60):
    pass
fork()
print(threading.active_count())
try:
    with time_limit(0.05):
        fork()
        while True:
            pass
except Overtime:
    print("stopped")
"""
    root = Path(__file__).parents[2]
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=root, timeout=60)
    assert printed.split() == [b"1", b"stopped"]
