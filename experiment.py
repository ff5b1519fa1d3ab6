"""ctslab: Collins & Frank's task-set learning experiments, from EEG triggers to model fit."""

import sys

import typer

from analysis import commands as analysis_commands
from analysis.fitting import commands as fitting_commands
from protocols.refusal import Refusal

REFUSED = 2

app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)
app.command()(analysis_commands.simulate)
app.command()(fitting_commands.fit)


@app.callback()
def start() -> None:
    pass


def main() -> None:
    try:
        app(prog_name="ctslab")
    except Refusal as refusal:
        print(f"ctslab: {refusal}", file=sys.stderr)
        sys.exit(REFUSED)


if __name__ == "__main__":
    main()
