"""The manual's examples and links, held to the code."""

import json
import re
import runpy
import shlex
from pathlib import Path

import pytest
import soundfile
import typer.main

from entendre.cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


def test_the_readmes_commands_and_program_run(tone_base, say, run_entendre, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("lamp.yaml").write_text(blocks("README.md", "yaml")[0])
    soundfile.write("recording.wav", say("turn off the hall light"), 16_000)
    building, running = re.findall(r"^entendre (.*)", (ROOT / "README.md").read_text(encoding="utf-8"), re.M)
    assert run_entendre(*building.split(), "--base", tone_base).returncode == 0
    assert json.loads(run_entendre(*running.split()).stdout)["intent"] == "Switch"
    (program,) = blocks("README.md", "python")
    exec(program)
    assert f"# {capsys.readouterr().out}" in program


@pytest.mark.parametrize("domain", [*blocks("docs/domains.md", "yaml"), *blocks("docs/guide-product.md", "yaml")])
def test_the_manuals_domains_build(model_of, domain):
    assert model_of(domain).decoder.automaton.get_tag_names("intent")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_their_options_exist(page):
    for line in re.findall(r"^(?:\$ )?entendre (.*)", page.read_text(encoding="utf-8"), re.M):
        words, command = (
            shlex.split(line.removesuffix("\\").split(" | ")[0], comments=True),
            typer.main.get_command(app),
        )
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {"--help", *(name for option in command.params for name in (*option.opts, *option.secondary_opts))}
        assert {word for word in words if word.startswith("--")} <= known, line


def test_the_command_line_page_is_up_to_date(capsys):
    runpy.run_path(str(ROOT / "docs/write_cli.py"), run_name="__main__")
    assert capsys.readouterr().out == (ROOT / "docs/cli.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
