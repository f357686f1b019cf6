"""Setting a process up, before the numerical libraries load."""

import atexit
import gc
import signal
import threading
from multiprocessing import parent_process

from pricing_assets.algorithms import cores


def prepare_process() -> None:
    cores.keep_blas_to_one_thread()
    # Importing makes a great many objects that never die. Sweeping them, early and at exit, would
    # take a fifth of a quote's time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def prepare_worker() -> None:
    """A worker also ends with the command that started it, even if that is killed."""

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            signal.raise_signal(signal.SIGKILL)

    prepare_process()
    threading.Thread(target=follow_parent, daemon=True).start()
