"""Write cli.md from the commands themselves: python docs/write_cli.py > docs/cli.md"""

import inspect

import typer.main

from entendre.cli.main import app

INTRODUCTION = """\
# The command line

`docs/write_cli.py` makes this page from what `entendre COMMAND --help` prints. An argument marked … may repeat.

The exit status is 0 on success, 2 for bad usage or input, and 1 otherwise. In a batch, a bad file is named on standard
error, the others are still processed, and the status is 2. Results go to standard output, and progress to standard
error.
"""


def sections(command, name):
    if hasattr(command, "commands"):
        for word, child in command.commands.items():
            yield from sections(child, f"{name} {word}".strip())
        return
    yield f"\n## {name}\n\n{inspect.cleandoc(command.help)}\n\n| Argument | Meaning |\n|---|---|"
    for parameter in command.params:
        spelling, meaning = parameter.get_help_record(typer.Context(command))
        spelling = spelling.replace("...", "").replace("list[Path]", "path").replace("list[str]", "str")
        more = " …" if parameter.multiple or parameter.nargs == -1 else ""
        cells = (cell.replace("|", "\\|") for cell in (f"`{spelling}`{more}", " ".join(meaning.split())))
        yield f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print(INTRODUCTION.rstrip(), *sections(typer.main.get_command(app), ""), sep="\n")
