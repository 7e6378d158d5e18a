"""The config's `systems`: outside translators by name. It has no target of its own."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, PositiveInt, model_validator

from goodlearner.config.section import Section, few
from goodlearner.core.descriptions.systems import Command, Exchange, HuggingFace, System
from goodlearner.core.errors import UserError
from goodlearner.core.files import short_hash
from goodlearner.core.secrets import is_sealed
from goodlearner.core.storage import checksum, files_in
from goodlearner.core.store.migration import programs_named_by
from goodlearner.probes.systems.exchange import OUTPUTS
from goodlearner.probes.systems.naming import Options, outside_system
from goodlearner.studies.base import Study


class SystemEntry(Section):
    system: str
    prompt: str | None = None
    beam: PositiveInt | None = None
    trust_remote_code: bool = False
    version: str = ""  # under which a command's answers may be reused

    @model_validator(mode="after")
    def names_a_system(self) -> "SystemEntry":
        try:
            system = self.described(())
        except UserError as error:
            raise ValueError(str(error)) from None
        is_migrated = isinstance(system, Command) and not is_sealed(system.command)
        if (self.beam or self.trust_remote_code) and not (isinstance(system, HuggingFace) or is_migrated):
            raise ValueError("`beam` and `trust_remote_code` apply only to an hf: system")
        return self

    def described(self, languages: tuple[str, ...]) -> System:
        return outside_system(
            self.system, Options(languages, self.prompt, self.beam, self.trust_remote_code, self.version)
        )

    @property
    def fingerprint(self) -> str:
        """A hash of the entry's `version`, and of the weights or the outputs that it names."""
        files: list[Path] = []
        match self.described(()):
            case Command(command) if not is_sealed(command):
                files = programs_named_by(command)
            case HuggingFace(name) if Path(name).is_dir():
                files = files_in(Path(name))
            case Exchange(folder):
                files = list(Path(folder).glob(OUTPUTS))
        return short_hash([self.version, list(map(checksum, files))])


Named = Annotated[
    SystemEntry, BeforeValidator(lambda given: {"system": given} if isinstance(given, str) else given)
]


class Settings(Section):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Named] = Field(init=False)

    @model_validator(mode="before")
    @classmethod
    def from_a_list(cls, given: Any) -> Any:
        return few({str(each): each for each in given} if isinstance(given, list) else given)


STUDY = Study(Settings, [])
