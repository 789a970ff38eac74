"""The `semgram` command: arguments, progress and messages around the API.

A command must work in a pipe. It prints one line of output for each line of input, and all else goes to standard
error. Here the second sentence has no answer, so its line is empty, the reason is a message, and the status is 1:

    $ semgram parse farm.grammar "Ann sleeps" "Ann flies" 2> reasons.txt
    sleep(ann)

This module turns errors into messages and exit statuses. It imports a command only to run it, so that `--help` is fast.

    console     the standard streams and the progress bar
    options     the options that commands share
    translate   `parse`, `generate` and `sample`
    learn, evaluate, show, export, trees    one command each
"""

import atexit
import gc
import pkgutil
import sys

import click

from semgram.cli.console import BAD_INPUT, close_output, prepare_console, tell
from semgram.errors import SemgramError

INTERRUPTED, CLOSED_PIPE = 130, 141  # exit statuses, as shells give them
# Terms have no cycles, and at its default rate the garbage collector spends a fifth of the time looking for some.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

# Each command's module and function, and its summary.
_COMMANDS = {
    "learn": ("learn:learn", "Learn a grammar from sentence-meaning pairs."),
    "parse": ("translate:parse", "Turn sentences into meanings."),
    "generate": ("translate:generate", "Turn meanings into sentences."),
    "sample": ("translate:sample", "Make new pairs from a grammar."),
    "eval": ("evaluate:evaluate", "Score a grammar, or cross-validate."),
    "show": ("show:show", "List a grammar's entries."),
    "export": ("export:export", "Write a grammar for NLTK, Lark or GBNF."),
    "trees": ("trees:trees", "Learn and query context-free tree grammars."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return pkgutil.resolve_name(f"semgram.cli.{_COMMANDS[cmd_name][0]}") if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except BrokenPipeError:
            close_output()
            ctx.exit(CLOSED_PIPE)
        except SemgramError as error:
            tell(f"error: {error}")
            ctx.exit(BAD_INPUT)
        except OSError as error:
            close_output()
            tell(f"error: {error.strerror or error}")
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
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # skips the last garbage collection, which would visit all of numba and the grammar
    try:
        semgram(prog_name="semgram")
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        tell(f"error: a fault in semgram: {error!r}. To see where, run it with PYTHONDEVMODE=1.")
        sys.exit(BAD_INPUT)
