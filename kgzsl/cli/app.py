"""The `kgzsl` and `kgzsl load` groups, which the other modules add their commands to."""

import logging

import click

from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import log


class _Notices(logging.Handler):
    """Shows notices. After one of the level `ERROR` a command goes on, and fails at its end."""

    failed = False

    def emit(self, record: logging.LogRecord) -> None:
        self.failed |= record.levelno >= logging.ERROR
        click.echo(record.getMessage(), err=True)


class _Commands(click.Group):
    """Shows notices on standard error, and bad input as a message without a traceback."""

    def invoke(self, ctx: click.Context) -> None:
        log.addHandler(notices := _Notices())
        log.setLevel(logging.INFO)
        log.propagate = False
        try:
            super().invoke(ctx)
            if notices.failed:
                ctx.exit(1)
        except BrokenPipeError:
            raise  # click ends quietly
        except (KgzslError, OSError) as error:
            raise click.ClickException(str(error)) from error
        finally:
            log.removeHandler(notices)
            log.propagate = True


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kgzsl")
@click.option("--store", "path", metavar="DIR", help="The store, for any command.")
@click.pass_context
def main(ctx: click.Context, path: str | None) -> None:
    """Recognise classes that have no training photos, and say why."""
    ctx.obj = path


@main.group()
def load() -> None:
    """Load knowledge into the store. Loading a source again replaces it."""
