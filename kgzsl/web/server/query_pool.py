"""Hand queries to a few processes, each of which is ended at its limits and then replaced."""

import pickle
import signal
import sys
from contextlib import suppress
from pathlib import Path
from queue import Empty, LifoQueue
from subprocess import DEVNULL, PIPE, Popen

import kgzsl
from kgzsl.web.server.limits import Limits, megabytes
from kgzsl.web.server.query_process import Job, Outcome

# -P keeps the working folder off the path, and the first argument puts this very kgzsl on it.
_START = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from kgzsl.web.server.query_process import work; work(sys.argv[2])"
)


class QueryPool:
    def __init__(self, store: Path, limits: Limits) -> None:
        self._store = store
        self._limits = limits
        self._started: set[Popen[bytes]] = set()
        self._idle: LifoQueue[Popen[bytes] | None] = LifoQueue()  # None is started on first need
        for _ in range(limits.queries_at_once):
            self._idle.put(None)

    def run(self, job: Job) -> Outcome:
        try:
            process = self._idle.get(timeout=self._limits.query_seconds)
        except Empty:
            return Outcome(429, b"Other queries are still running. Try again shortly.")
        try:
            process = process or self._start()
            return _exchange(process, job)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            assert process
            status, process = self._end(process), None
            return Outcome(400, self._cause(status).encode())
        finally:
            self._idle.put(process)

    def close(self) -> None:
        for process in list(self._started):
            process.kill()
            self._end(process)

    def _start(self) -> Popen[bytes]:
        home = Path(kgzsl.__file__).parents[1]
        command = [sys.executable, "-P", "-c", _START, str(home), str(self._store)]
        self._started.add(process := Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL))
        assert process.stdin
        pickle.dump(self._limits, process.stdin)
        return process

    def _end(self, process: Popen[bytes]) -> int:
        self._started.discard(process)
        with suppress(BrokenPipeError), process:  # which closes its pipes
            pass
        return process.wait()

    def _cause(self, status: int) -> str:
        if status == -signal.SIGALRM:
            limit = f"ran for {self._limits.query_seconds:g} seconds"
        else:
            limit = f"is nested too deeply or needs over {megabytes(self._limits.query_bytes)}"
        return f"The query {limit}, and was stopped. Narrow it, or add a LIMIT."


def _exchange(process: Popen[bytes], job: Job) -> Outcome:
    assert process.stdin and process.stdout
    pickle.dump(job, process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)
