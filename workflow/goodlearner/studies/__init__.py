"""One module a study. A module's name is its section of the config, and it defines `STUDY`."""

from importlib import import_module

from goodlearner.registry import OUR_STUDIES
from goodlearner.studies.base import Study

# Ours alone. A config's `registry` also has those of its plug-ins.
MODULES = {name: import_module(f"{__name__}.{name}") for name in OUR_STUDIES}
STUDIES: dict[str, Study] = {name: module.STUDY for name, module in MODULES.items()}
