"""One module a study. A module's name is its section of the config, and it defines `STUDY`."""

from importlib import import_module
from pkgutil import iter_modules

from goodlearner.studies.base import Study

MODULES = {module.name: import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)}
STUDIES: dict[str, Study] = {
    name: module.STUDY for name, module in MODULES.items() if hasattr(module, "STUDY")
}
