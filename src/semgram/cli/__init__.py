"""The `semgram` command: arguments, progress and messages around the API."""

import importlib

import click

from semgram.cli.console import prepare_console, tell
from semgram.errors import SemgramError

BAD_INPUT, INTERRUPTED = 2, 130

# Each command is the function of its module's name, imported when it is needed.
_MODULES = {"learn": "learn", "parse": "parse", "eval": "evaluate", "show": "show"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _MODULES.get(cmd_name)
        return getattr(importlib.import_module(f"semgram.cli.{module}"), module) if module else None

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (SemgramError, OSError) as error:
            tell(f"error: {error}")
            ctx.exit(BAD_INPUT)
        except MemoryError:
            tell("error: out of memory")
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="semgram")
def semgram() -> None:
    """Learn a readable grammar from sentences paired with their meanings, and parse with it."""
    prepare_console()


def main() -> None:
    semgram(prog_name="semgram")
