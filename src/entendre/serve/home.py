"""What a domain needs to know of a Home Assistant instance, and a model that knows it."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from entendre.domain.context import ANY_VALUE
from entendre.domain.replacements import find_collisions, list_spoken_forms, parse_list_entries
from entendre.model.model import Model
from entendre.serve.transcript import TranscriptWriter

Record = Mapping[str, Any]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Home:
    lists: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # name, area and floor, as hassil entries
    area_names: dict[str, str] = field(default_factory=dict)  # by entity id and by device id

    @classmethod
    def from_registries(
        cls,
        states: Sequence[Record],
        entities: Mapping[str, Record | None],
        devices: Sequence[Record],
        areas: Sequence[Record],
        floors: Sequence[Record],
    ) -> Home:
        """`states` are those of the exposed entities. `entities` has their registry entries, and the satellites'."""
        devices_by_id = {device["id"]: device for device in devices}
        names = []
        for state in states:
            context = {"domain": state["entity_id"].partition(".")[0]}
            if device_class := state["attributes"].get("device_class"):
                context["device_class"] = device_class
            aliases = _get_entity_names(state, entities.get(state["entity_id"]) or {}, devices_by_id)
            names += [{"in": alias.strip(), "context": context} for alias in aliases if alias]
        area_ids = {
            device["id"]: device["area_id"] or devices_by_id.get(device.get("parent_device_id"), {}).get("area_id")
            for device in devices
        }
        area_ids |= {key: own["area_id"] or area_ids.get(own["device_id"]) for key, own in entities.items() if own}
        names_by_id = {area["area_id"]: area["name"] for area in areas}
        area_names = {key: names_by_id[area_id] for key, area_id in area_ids.items() if area_id in names_by_id}
        return cls({"name": names, "area": _make_entries(areas), "floor": _make_entries(floors)}, area_names)

    def find_area(self, context: Record) -> Any:
        """The speaker's area, from the context of a Wyoming event; None if it is not known."""
        names = (self.area_names.get(str(context.get(key))) for key in ("satellite_id", "device_id"))
        return next(filter(None, names), context.get("area"))


def _make_entries(locations: Sequence[Record]) -> list[dict[str, Any]]:
    return [{"in": alias, "out": own["name"]} for own in locations for alias in (own["name"], *sorted(own["aliases"]))]


def _get_entity_names(state: Record, entry: Record, devices: Mapping[Any, Record]) -> list[str | None]:
    """The names under which Home Assistant's intent handlers find an entity."""
    if "next_name_part" not in entry:  # not in the registry, or from a release in which the friendly name counts
        object_name = state["entity_id"].partition(".")[2].replace("_", " ")
        return [state["attributes"].get("friendly_name") or object_name, *entry.get("aliases", ())]
    parts = [entry["original_name"] if entry["name"] is None else entry["name"]]
    if entry["next_name_part"] == "device" and (device := devices.get(entry["device_id"])):
        parent = (
            devices.get(device.get("parent_device_id")) if device.get("next_name_part") == "parent_device" else None
        )
        parts = [*(own["name_by_user"] or own["name"] for own in (parent, device) if own), *parts]
    return [" ".join(filter(None, parts)) if alias is None else alias for alias in entry["aliases"]]


class HomeModel:
    """A model with the lists of a home. It is replaced as a whole when the home changes."""

    def __init__(self, base_model: Model, home: Home) -> None:
        language = base_model.settings.language
        lists = {
            name: _drop_collisions(name, values, language)
            for name, values in home.lists.items()
            if name in base_model.schema.lists
        }
        self.home = home
        self.model = base_model.customised(lists=lists) if lists else base_model
        # Home Assistant does not say where audio comes from. The area is checked when it sends the transcript back.
        self.speech_model = self.model.customised(context={"area": ANY_VALUE})
        phrases = [entry["in"] for entries in lists.values() for entry in entries]
        self.transcript_writer = TranscriptWriter(self.speech_model, [*base_model.schema.written_phrases, *phrases])

    def warm_up(self) -> None:
        self.speech_model.warm_up()
        self.speech_model.parse("ready")


def _drop_collisions(name: str, values: list[dict[str, Any]], language: str) -> list[dict[str, Any]]:
    dropped_indices: set[int] = set()
    entries = parse_list_entries(name, values)
    for indices in find_collisions(entries, [list_spoken_forms(entry.phrase, language) for entry in entries]):
        _log.warning("%r and %r are spoken alike, so neither is used; rename one", *(values[i]["in"] for i in indices))
        dropped_indices.update(indices)
    return [value for index, value in enumerate(values) if index not in dropped_indices]
