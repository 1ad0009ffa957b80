"""The entry point of `questdeck` and of `python -m questdeck`."""

import sys


def start() -> None:
    # Imported here, so that Ctrl+C is quiet during the imports too.
    try:
        from questdeck.main import main

        main()
    except BaseException as error:
        # Python reports an interrupt in the making of a class as another error.
        if not any(isinstance(each, KeyboardInterrupt) for each in (error, error.__cause__)):
            raise
        sys.exit(130)


if __name__ == "__main__":
    start()
