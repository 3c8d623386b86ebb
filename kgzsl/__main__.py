"""The `kgzsl` program."""

import gc
import sys

from kgzsl._util import imports
from kgzsl._util.garbage import seldom_collecting
from kgzsl.cli import main


@seldom_collecting()  # importing torch and timm otherwise takes a second longer
def run() -> None:
    imports.is_own_process = True
    try:
        main()
    finally:
        if "triton" not in sys.modules:  # which reports what is not collected as leaks
            gc.freeze()  # ending the process would otherwise take half a second


if __name__ == "__main__":
    run()
