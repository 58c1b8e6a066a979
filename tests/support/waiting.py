import time


def wait_until(condition, timeout_s=60):
    """Poll until `condition` returns something true, and return that. The timeout only bounds a failure."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout_s} s: {condition}"
        time.sleep(0.01)
    return result
