"""`entendre cache`."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete the converted models and features.")] = False,
    clear_downloads: Annotated[
        bool, typer.Option("--clear-downloads", help="Delete the downloads, which other programs may share.")
    ] = False,
) -> None:
    """Show the cache and its size, or clear it. Built models keep working."""
    from rich.filesize import decimal as format_size

    from entendre.convert.cache import list_cache_entries

    entries = list_cache_entries()
    is_clearing = clear or clear_downloads
    if is_clearing:
        entries = [entry for entry in entries if (clear_downloads if entry.is_download else clear)]
    for entry in entries:
        if is_clearing:
            entry.delete()
        print(f"{format_size(entry.size_bytes):>10}  {entry.kind:<17}  {entry.path}")
    total = format_size(sum(entry.size_bytes for entry in entries))
    print(f"{total:>10}  {'deleted' if is_clearing else 'in total'}")
