import multiprocessing
import threading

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
