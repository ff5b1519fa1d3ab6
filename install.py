"""Sets up ctslab in `.venv`, with only the standard library of Python 3.9 or later."""

import argparse
import sys
from pathlib import Path

from installer import bundle, environment, launch, pins
from protocols.refusal import Refusal

REFUSED, INTERRUPTED = 2, 130


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(description="Sets up ctslab. With no command, only installs it.")
    commands = top.add_subparsers(dest="command")
    commands.add_parser("pilot", help="install, then run a short pilot session")
    commands.add_parser("test", help="install, then run the tests; passes on pytest's arguments")
    commands.add_parser("develop", help="install with the tools for tests and checks")
    gather = commands.add_parser("bundle", help="gather all that an offline PC needs in a folder")
    gather.add_argument("system", choices=list(bundle.WHEEL_TAGS))
    gather.add_argument("folder", type=Path)
    gather.add_argument("--python", choices=["3.11", "3.12"], default="3.11", help="of that PC")
    pin = commands.add_parser("pins", help="bring requirements.txt in step with pyproject.toml")
    pin.add_argument("--check", action="store_true", help="only check it, for every system")
    return top


def main() -> int:
    arguments, for_pytest = parser().parse_known_args()
    if arguments.command == "test":
        return launch.tests(for_pytest)
    parser().parse_args()  # refuses arguments that nothing takes
    if arguments.command == "pilot":
        return launch.pilot()
    if arguments.command == "bundle":
        bundle.gather(arguments.system, arguments.python, arguments.folder.resolve())
    elif arguments.command == "pins":
        (pins.check if arguments.check else pins.write)()
    else:
        environment.install(for_tests=arguments.command == "develop")
        print(f"Ready. The program is {environment.program('ctslab')}")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Refusal as refusal:
        print(f"install.py: {refusal}", file=sys.stderr)
        sys.exit(REFUSED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
