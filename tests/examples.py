"""Run the examples on a page of the manual, as it gives them."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from kgzsl.cli import main

ROOT = Path(__file__).parents[1]


def blocks(page):
    """The language and the code of each example."""
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    return re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL)


def follow(page, adapt=lambda command: command, **names):
    """Run the examples in the current folder, and yield each kgzsl command with its output.

    The commands share this process, to import torch once. `adapt` may change each before it runs.
    """
    for language, code in blocks(page):
        if language == "python":
            exec(code, dict(names))
        steps = re.split(r"^(kgzsl .*)$", code.replace("\\\n", ""), flags=re.MULTILINE)
        for step in steps if language == "sh" else ():
            if step.startswith("kgzsl "):
                yield step, _kgzsl(adapt(" ".join(step.split(" #")[0].split())))
            elif step.strip() and not step.startswith("make "):  # which the tests have run
                script = re.sub(r"^python", shlex.quote(sys.executable), step)
                subprocess.run(["sh", "-ec", script], check=True)


def _kgzsl(command):
    command, _, file = command.partition(" > ")
    result = CliRunner().invoke(main, shlex.split(command)[1:], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    if file:
        Path(file).write_text(result.stdout, encoding="utf-8")
    return result.stdout
