"""The `kgzsl` program."""

import gc

from kgzsl._util import imports
from kgzsl._util.garbage import seldom_collecting
from kgzsl.cli import main


@seldom_collecting()  # importing torch and timm otherwise takes a second longer
def run() -> None:
    imports.is_own_process = True
    imports.leave_out_triton()  # which would report what `gc.freeze` keeps as leaks
    try:
        main()
    finally:
        gc.freeze()  # ending the process would otherwise take a second


if __name__ == "__main__":
    run()
