"""The config's `systems`: outside translators by name. It has no target of its own."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, PositiveInt, model_validator

from goodlearner.config.section import Section, few
from goodlearner.corpora.storage import checksum
from goodlearner.descriptions.systems import Command, Exchange, HuggingFace, System
from goodlearner.errors import UserError
from goodlearner.files import short_hash
from goodlearner.studies.base import Study
from goodlearner.systems.exchange import OUTPUTS
from goodlearner.systems.memory import is_program
from goodlearner.systems.naming import Options, outside_system
from goodlearner.systems.processes import files_in, files_named_by


class Entry(Section):
    system: str
    prompt: str | None = None
    beam: PositiveInt | None = None
    trust_remote_code: bool = False
    version: str = ""  # any new value probes it again

    @model_validator(mode="after")
    def names_a_system(self) -> "Entry":
        try:
            self.described(())
        except UserError as error:
            raise ValueError(str(error)) from None
        return self

    def described(self, languages: tuple[str, ...]) -> System:
        return outside_system(self.system, Options(languages, self.prompt, self.beam, self.trust_remote_code))

    @property
    def fingerprint(self) -> str:
        """Of its own `version`, and of the scripts, weights or outputs that it names."""
        files: list[Path] = []
        match self.described(()):
            case Command(command):
                files = [path for path in map(Path, files_named_by(command)) if is_program(path)]
            case HuggingFace(name) if Path(name).is_dir():
                files = files_in(Path(name))
            case Exchange(folder):
                files = list(Path(folder).glob(OUTPUTS))
        return short_hash([self.version, list(map(checksum, files))])


Named = Annotated[
    Entry, BeforeValidator(lambda given: {"system": given} if isinstance(given, str) else given)
]


class Settings(Section):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Named] = Field(init=False)

    @model_validator(mode="before")
    @classmethod
    def from_a_list(cls, given: Any) -> Any:
        return few({str(each): each for each in given} if isinstance(given, list) else given)


STUDY = Study(Settings, [])
