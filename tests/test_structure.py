"""Properties of the source tree that the layer contract of import-linter does not cover."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import entendre

PACKAGE = Path(entendre.__file__).parent


@pytest.fixture(scope="module")
def syntax_trees():
    """By module name."""
    return {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
            path.read_bytes()
        )
        for path in PACKAGE.rglob("*.py")
    }


def list_imported_modules(tree, module_names):
    """Imports inside functions and under `TYPE_CHECKING` count too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"line {node.lineno}: a relative import is not followed"
            candidates = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in module_names else node.module for name in candidates)


def test_there_is_no_import_cycle(syntax_trees):
    graph = {name: set(list_imported_modules(tree, syntax_trees)) for name, tree in syntax_trees.items()}
    assert "entendre.evaluate" in graph["entendre.cli.evaluate"]  # a deferred import
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(f"import cycle: {' imports '.join(reversed(error.args[1]))}")


def test_no_two_classes_share_a_name(syntax_trees):
    modules_by_class = defaultdict(list)
    for name, tree in syntax_trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                modules_by_class[node.name.lstrip("_")].append(name)
    assert {name: modules for name, modules in modules_by_class.items() if len(modules) > 1} == {}
