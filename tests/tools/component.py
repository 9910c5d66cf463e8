"""Runs one more part of the control plane against the server that `control-plane` starts."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

# None of these bears on a decision.
FLAGS = ["--secure-port=0", "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=1000"]


@contextmanager
def running(program: str, *flags: str) -> Iterator[Callable[[], None]]:
    """Gives a function to call while waiting, which fails with the program's log if that has stopped."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # unwind, so that the program is stopped
    path = Path(os.environ["KUBE_DIR"], f"{program}.log")
    with path.open("w") as log:
        command = [program, f"--kubeconfig={os.environ['KUBECONFIG']}", *FLAGS, *flags]
        process = subprocess.Popen(command, stdout=log, stderr=log)

        def require_alive() -> None:
            if process.poll() is not None:
                sys.exit(f"{program} stopped:\n{path.read_text()[-2000:]}")

        try:
            yield require_alive
        finally:
            process.kill()
            process.wait()
