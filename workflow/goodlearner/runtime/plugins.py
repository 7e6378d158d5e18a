"""Loads users' plug-ins. A results folder keeps a copy of each, and its jobs run that copy."""

import ast
import importlib
import importlib.util
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType

from goodlearner.core.errors import UserError
from goodlearner.core.files import atomically, read_json, short_hash, write_json
from goodlearner.registry import Registry

GROUP = "goodlearner.plugins"
FOLDER, ENTRY = "plugins", "plugin.json"


def without_comments(path: Path) -> str:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise UserError(f"the plug-in {path} is not valid Python: {error}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
    return ast.unparse(tree)


@dataclass(frozen=True)
class Plugin:
    root: Path
    files: tuple[str, ...]  # inside `root`: one file, or those of a package
    module: str = ""  # of a package
    function: str = "register"
    recorded_code: str = ""

    @cached_property
    def code(self) -> str:
        return self.recorded_code or short_hash([without_comments(self.root / name) for name in self.files])

    def imported(self) -> ModuleType:
        if self.module:
            if str(self.root) not in sys.path:
                sys.path.append(str(self.root))
            return importlib.import_module(self.module)
        name = f"goodlearner_plugin_{self.code}"
        spec = importlib.util.spec_from_file_location(name, self.root / self.files[0])
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
        return sys.modules[name]

    def register_in(self, registry: Registry) -> None:
        name, registry.code = self.module or self.root / self.files[0], self.code
        try:
            module = self.imported()
        except ImportError as error:
            raise UserError(
                f"the plug-in {name} could not be imported: {error}. It is loaded both beside Snakemake and "
                "beside PyTorch, so import what only one of them has inside the function that needs it."
            ) from None
        if not hasattr(module, self.function):
            raise UserError(f"the plug-in {name} needs a function `{self.function}(registry)`")
        getattr(module, self.function)(registry)

    def store(self, results: Path) -> None:
        folder = results / FOLDER / self.code
        for name in self.files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with atomically(folder / name) as partial:
                partial.write_bytes((self.root / name).read_bytes())
        write_json(folder / ENTRY, {"files": self.files, "module": self.module, "function": self.function})

    @classmethod
    def stored(cls, results: Path, code: str) -> "Plugin":
        if not (folder := results.absolute() / FOLDER / code).exists():
            raise UserError(f"{folder} is missing. It holds the plug-in that these results were made with.")
        entry = read_json(folder / ENTRY)
        return cls(folder, tuple(entry["files"]), entry["module"], entry["function"], code)

    @classmethod
    def of_file(cls, given: str) -> "Plugin":
        if not ((path := Path(given).expanduser().absolute()).is_file() and path.suffix == ".py"):
            raise UserError(f"there is no Python file {path} for a plug-in")
        return cls(path.parent, (path.name,))


@cache
def installed_plugins() -> tuple[Plugin, ...]:
    from importlib.metadata import entry_points

    found = []
    for point in sorted(entry_points(group=GROUP), key=lambda point: point.name):
        spec = importlib.util.find_spec(point.module.partition(".")[0])
        if not (spec and spec.origin):
            raise UserError(f"the entry point `{point.name}` names {point.module}, which is not installed")
        path, function = Path(spec.origin), point.attr or "register"
        if spec.submodule_search_locations:
            files = sorted(str(each.relative_to(path.parents[1])) for each in path.parent.rglob("*.py"))
            found.append(Plugin(path.parents[1], tuple(files), point.module, function))
        else:
            found.append(Plugin(path.parent, (path.name,), function=function))
    return tuple(found)


def with_plugins(registry: Registry, plugins: Iterable[Plugin]) -> Registry:
    for plugin in plugins:
        plugin.register_in(registry)
    return registry
