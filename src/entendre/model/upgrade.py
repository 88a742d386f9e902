"""Reading the settings of earlier format versions. No other module knows of them."""

import json
from pathlib import Path
from typing import Any

from entendre.automaton import Automaton
from entendre.nlu.calibration import load_default_calibration
from entendre.nlu.schema import DomainSchema
from entendre.text.tags import SemanticTag, Token, from_lm_word


def upgrade_settings(fields: dict[str, Any], directory: Path) -> dict[str, Any]:
    """The fields of model.json in the current format. The directory's files are read, and never changed."""
    if fields["entendre_format"] > 1:
        return fields
    # Format 1 implied its components by its file names.
    upgraded = fields | {"entendre_format": 2}
    names = list(fields.get("files", ()))
    domain_files, tagger_files = ([name for name in names if name.startswith(stem)] for stem in ("domain.", "tagger."))
    if any(name.startswith("lm/") for name in names):
        upgraded["lm"] = "lm"
    if domain_files:
        upgraded |= {"components": [{"kind": "grammar", "files": domain_files}], "values": None}
        schema = DomainSchema.from_automaton(Automaton.load(directory))
    elif upgraded.get("tagger"):
        upgraded["components"] = [{"kind": "transcriber"}, {"kind": "tagger", "files": tagger_files}]
        tagger = json.loads((directory / "tagger.json").read_bytes())
        schema = DomainSchema.from_names(tagger["intents"], tagger["slots"])
    else:
        tokens: list[Token] = [
            SemanticTag(*unit) for unit in fields["acoustic"].get("units", ()) if isinstance(unit, list)
        ]
        if "lm" in upgraded:
            from entendre.lm import load_lm  # slow to import

            tokens += map(from_lm_word, load_lm(directory / "lm").vocabulary[3:])  # after <s>, </s> and <unk>
        schema = DomainSchema.from_tags(list(dict.fromkeys(tokens)))
    upgraded.pop("tagger", None)
    if upgraded.pop("specialised", False):
        upgraded["calibration"] = load_default_calibration("distilled")
    other_prefixes = ("domain.", "tagger.", "report.", "results.", "lm/")
    acoustic_files = [name for name in names if not name.startswith(other_prefixes)]
    return upgraded | {"domain_schema": schema, "acoustic_files": acoustic_files}
