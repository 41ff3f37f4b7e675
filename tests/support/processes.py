"""Jobs and Dask clusters in processes of their own."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager


@contextmanager
def started(*arguments, module="spacy_fastdep", **options):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(is_true, process=None):
    deadline = time.monotonic() + 120
    while not is_true():
        assert time.monotonic() < deadline and (process is None or process.poll() is None)
        time.sleep(0.005)


@contextmanager
def dask_cluster(folder, threads):
    """Gives the scheduler's address, and a worker for each number of threads."""
    note = folder / "scheduler.json"
    shared = ["--scheduler-file", note, "--host", "127.0.0.1", "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
    with ExitStack() as stack:

        def dask(*command):
            options = {"module": "dask", "cwd": folder, "env": environment}
            return stack.enter_context(started(*command, *shared, **options))

        scheduler = dask("scheduler", "--port", 0)
        workers = [dask("worker", "--nthreads", count, "--no-nanny") for count in threads]
        wait_until(lambda: note.exists() and note.read_text().strip().endswith("}"), scheduler)
        yield json.loads(note.read_text())["address"], workers
