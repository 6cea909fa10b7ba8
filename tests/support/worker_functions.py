"""Functions for the worker process to run in tests."""

import os
import sys
import threading
import time

from gcm_studio.vision.pretrained.serving import checkpoint

_released = threading.Event()


def noisy_sum(values):
    print("a library's chatter")
    os.write(1, b"and its C code's")
    return values.sum()


def until_released(progress):
    progress(0.5)
    while not _released.is_set():
        checkpoint()
        time.sleep(0.001)
    _released.clear()
    return "released"


def release():
    _released.set()


def crash():
    print("out of memory", file=sys.stderr, flush=True)
    os._exit(9)
