"""How a command ends: with an exit code that tells what happened, and never with a traceback."""

import sys
from collections.abc import Callable

import bhived

from .output import drop_unwritten_output, prepare_streams, print_error

EXPLAINED = """exit codes:
  0  done, even if nothing matched    3  a change may or may not have been made
  1  failed                           4  write not saved: it is a duplicate
  2  wrong usage"""


def exit_code_of(command: Callable[[], int | None]) -> int:
    prepare_streams()
    try:
        code = command() or 0
        sys.stdout.flush()
    except SystemExit:  # As after `--help`. Naming one of our errors below would load the whole client.
        raise
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        drop_unwritten_output()
        if not isinstance(error, BrokenPipeError):  # As in `bhived list | head`: the reader has had enough.
            print_error(error)
        return 1
    except ModuleNotFoundError as error:
        print_error(bhived.ConfigurationError.missing_extra(error))
        return 1
    except bhived.BhivedError as error:
        print_error(error)
        if isinstance(error, bhived.WriteOutcomeUnknownError):
            return 3
        return 4 if isinstance(error, bhived.DuplicateLessonError) else 1
    return code
