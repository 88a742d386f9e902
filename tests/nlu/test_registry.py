import re
from pathlib import Path

from entendre.nlu import registry

IMPORTS = """
from entendre.nlu.component import NluComponent
from entendre.nlu.hypothesis import Hypothesis
from entendre.nlu.schema import DomainSchema
"""


def test_the_manuals_component_is_one_file_and_one_line(model_of, demo_folder, say, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/architecture.md").read_text(encoding="utf-8")
    (tmp_path / "help_spotter.py").write_text(IMPORTS + re.search(r"(?s)```python\n(.*?)```", manual)[1])
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(registry.COMPONENTS, "help", "help_spotter:HelpSpotter")
    model = model_of((demo_folder / "home.yaml").read_text())
    assert {"Help", "Stop"} <= model.schema.intents.keys()
    assert model.understand(say("somebody help me"), 16_000).intent == model.parse("Help!").intent == "Help"
    assert model.parse("stop").intent == "Stop"
