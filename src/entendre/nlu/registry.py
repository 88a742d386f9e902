"""The NLU components, by their names in model.json. A model's components run in this order."""

from pathlib import Path
from pkgutil import resolve_name

from entendre.errors import InputError, format_suggestion
from entendre.nlu.component import ComponentContext, ComponentEntry, DomainSources, NluComponent
from entendre.nlu.schema import DomainSchema

# Import paths, so that a model imports only the components that it has.
COMPONENTS = {
    "grammar": "entendre.nlu.grammar:GrammarRecognizer",
    "transcriber": "entendre.nlu.transcriber:Transcriber",
    "tagger": "entendre.nlu.tagger:TaggerComponent",
    "statistical": "entendre.nlu.statistical.recognizer:StatisticalRecognizer",
}


def get_component_class(kind: str) -> type[NluComponent]:
    if kind not in COMPONENTS:
        raise InputError(f"unknown NLU component {kind!r}; upgrade Entendre, or {format_suggestion(kind, COMPONENTS)}")
    return resolve_name(COMPONENTS[kind])


def build_components(
    sources: DomainSources, context: ComponentContext, scratch: Path
) -> tuple[list[ComponentEntry], DomainSchema, dict[str, Path]]:
    """Build every component that `sources` have something for. Their files, by name, are written under `scratch`."""
    entries, schema = [], DomainSchema()
    files: dict[str, Path] = {}
    for kind in COMPONENTS:
        if component := get_component_class(kind).build(sources, context):
            directory = scratch / kind
            directory.mkdir()
            settings = component.save(directory)
            own_files = {
                path.relative_to(directory).as_posix(): path for path in directory.rglob("*") if path.is_file()
            }
            entries.append(ComponentEntry(kind=kind, files=sorted(own_files), settings=settings))
            schema = schema.merge(component.get_schema())
            files |= own_files
    return entries, schema, files
