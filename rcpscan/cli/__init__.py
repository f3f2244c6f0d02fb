"""The command line. Commands import their work when they run, which keeps `--help` quick."""

import gc
import os
import signal
import sys

import click

from rcpscan import __version__
from rcpscan.cli import accept, check, fetch, plan, rcp, recs, report, summary, verify
from rcpscan.cli.console import set_up_streams, tell
from rcpscan.errors import RcpscanError, SeveralErrors


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="rcpscan")
def rcpscan() -> None:
    """Analyse MLPerf Training logs and report what scaling costs.

    A SOURCE is a published round (v1.0 to v6.1, hpc-v3.0, or published for all that are built in), a
    built-in study (dlrmv4, demo, qwen35_397b_grpo, deepseekv3_671b), a log, a folder, a zip or tar archive,
    a GitHub tree URL, a study file, a lock, or a saved results.json.

    Exit status: 0 done, 1 a check failed, 2 bad usage or input, 3 a download or a hash failed.

    \b
    Example:
      rcpscan report demo
    """


for _module in (summary, report, plan, fetch, verify, rcp, check, accept, recs):
    rcpscan.add_command(_module.command)


def main() -> None:
    """The one place where failures become a message and an exit status."""
    # Reading makes millions of short-lived objects and almost no cycles.
    gc.set_threshold(200_000, 50, 100)
    set_up_streams()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = rcpscan.main(prog_name="rcpscan", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except click.Abort, KeyboardInterrupt:
        tell("rcpscan: interrupted. Downloads so far are kept, and no output is half written.")
        os._exit(130)  # A plain exit would wait for the download threads.
    except RcpscanError as error:
        for line in error.args if isinstance(error, SeveralErrors) else [error]:
            tell(f"rcpscan: {line}")
        status = error.exit_status
    except MemoryError:
        tell("rcpscan: out of memory. Name a smaller part of the source.")
        status = 2
    except OSError as error:
        tell(f"rcpscan: {os.fsdecode(error.filename or 'input or output')}: {error.strerror or error}.")
        status = 2
    gc.freeze()  # Spares the interpreter a last collection of everything that was loaded.
    sys.exit(status)
