"""Checks the entries of `corpora:`, the user's and the built-in ones, and turns them into descriptions."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    InstanceOf,
    PositiveInt,
    ValidationInfo,
)

from goodlearner.config.section import Grid, Language, Name, Section, Share
from goodlearner.config.sources import Reading, first_edition_source, source_of
from goodlearner.core.descriptions.corpora import SPLITS, Cleaned, Partition
from goodlearner.core.descriptions.languages import standard
from goodlearner.core.descriptions.sources import Catalogues, File, Sittings, Source
from goodlearner.core.errors import nearest
from goodlearner.core.files import Json
from goodlearner.core.locations import ROOT
from goodlearner.core.secrets import ADDRESS
from goodlearner.core.storage import local_file
from goodlearner.registry import Registry

QUICK_YAML = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
DOWNLOAD = "download:"
ANY_WHEEL = "--only-binary :all: --python-version 3.13"  # some declare a newer Python than ours
HeldOutShare = Annotated[float, Field(ge=0, le=0.3)]


class Download(Section):
    url: str | None = None
    first_url: str | None = None  # of a file that has moved; without a checksum, results are named by it
    pip: str | None = None
    checksum: str | None = None
    text_checksum: str | None = None  # of the decompressed file
    version: str | None = None  # where no checksum is known
    collection: str | None = None  # under whose name one folder can replace all of its files
    lines: int = 0
    login: str | None = None
    advice: str = ""


class SourceEntry(Reading):
    files: list[str] = Field(min_length=1)
    layout: Literal["plain", "segments", "tagged", "wikipedia", "catalogues", "sittings"] = "plain"
    id_pattern: re.Pattern[str] | None = None
    # For catalogues:
    language: Language | None = None
    markup: bool = False
    portion: tuple[float, float] = (0.0, 1.0)


def as_sources(value: Any) -> Any:
    """Expand the short forms of a split's sources: one path, or a path for each language."""
    if isinstance(value, str):
        value = [value]
    if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        value = {"files": value}
    return [value] if isinstance(value, dict) else value


Sources = Annotated[list[SourceEntry], BeforeValidator(as_sources)]


def increasing_pair(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] >= pair[1]:
        raise ValueError("the values must increase")
    return pair


class CorpusEntry(Reading):
    languages: Grid[Language] = Field(max_length=2)
    train: Sources = Field(min_length=1)
    valid: Sources = []
    test: Sources = []
    holdout: Sources = []
    shares: dict[Literal["valid", "test", "holdout"], HeldOutShare] = {}
    max_characters: PositiveInt = Cleaned.max_characters
    portion: Annotated[tuple[Share, Share], AfterValidator(increasing_pair)] = Cleaned.portion
    lowercase_tokens: bool = False
    family: Name | None = None  # corpora of one family are split together


def manifest() -> dict[str, Any]:
    entries: dict[str, Any] = yaml.load((ROOT / "resources/corpora.yaml").read_bytes(), QUICK_YAML)
    return entries


class CorpusLibrary:
    """Finds corpora and files by name. `replacements` has local files or mirrors for downloads."""

    def __init__(
        self,
        corpora: dict[str, CorpusEntry],
        replacements: dict[str, str],
        remembered: Json | None = None,
        edition: int = 2,
        groups: bool = False,
    ) -> None:
        """Open the library. Files whose checksums are `remembered` from an earlier run are not read again."""
        self.remembered, self.edition, self.groups = remembered or {}, edition, groups
        self.checksums: dict[str, str] = {}  # of the user's files, by the path that the config gives
        known = manifest()
        self.downloads = {name: Download(**entry) for name, entry in known["downloads"].items()}
        self.corpora = {name: CorpusEntry(**entry) for name, entry in known["corpora"].items()} | corpora
        self.own_names, self.replacements = set(corpora), replacements
        self.described: dict[str, Cleaned] = {}
        self.registry: Registry | None = None  # for the names of methods

    def own_file(self, path: str, **details: Any) -> File:
        if path in self.remembered:
            return File(self.remembered[path], path=path, **details)
        file = local_file(path, **details)
        self.checksums[path] = file.identity
        return file

    def replacement(self, name: str) -> str | None:
        """Return the user's file or mirror for a download, given for itself or for its whole collection."""
        entry = self.downloads[name]
        if name in self.replacements or entry.collection not in self.replacements:
            return self.replacements.get(name)
        folder, name = self.replacements[str(entry.collection)], str(entry.url).rpartition("/")[2]
        if address := ADDRESS.fullmatch(folder):
            host, path, query = address.groups()
            return f"{host}{path.rstrip('/')}/{name}{query}"
        whole = f"{folder.rstrip('/')}/{name}"
        unpacked = whole.removesuffix(".gz")
        return unpacked if unpacked in self.remembered or Path(unpacked).expanduser().is_file() else whole

    def file(self, reference: str, encoding: str = "utf-8") -> File:
        """Describe a file that is given as a path, as `download:NAME`, or as `download:NAME/MEMBER` of an
        archive.
        """
        if not reference.startswith(DOWNLOAD):
            return self.own_file(reference, encoding=encoding)
        name, _, member = reference.removeprefix(DOWNLOAD).partition("/")
        if name not in self.downloads:
            raise ValueError(f"there is no download `{name}`. {nearest(name, self.downloads)}")
        entry, replacement = self.downloads[name], self.replacement(name)
        details: dict[str, Any] = {"member": member or None, "encoding": encoding}
        details |= {"name": name, "checksum": entry.checksum, "lines": entry.lines}
        # `text_edition: 1` took any file in its place, and named the results after that file.
        pinned = details["text_checksum"] = entry.text_checksum if self.edition > 1 else None
        if replacement and not ADDRESS.fullmatch(replacement):
            file = self.own_file(replacement, **details)
            return replace(file, identity=pinned or file.identity)
        url, advice = replacement or entry.url, "" if replacement else entry.advice
        identity = entry.checksum or pinned or replacement or entry.first_url or url or name
        requirement = entry.pip and f"{ANY_WHEEL} {entry.pip}"
        return File(identity, url=url, requirement=requirement, login=entry.login, advice=advice, **details)

    def source(self, entry: SourceEntry, corpus: CorpusEntry, split: str = "train") -> Source:
        given = {
            key: getattr(entry if key in entry.model_fields_set else corpus, key)
            for key in Reading.model_fields
        }
        reading = Reading.model_construct(**given)
        files = tuple(self.file(name, reading.encoding) for name in entry.files)
        if entry.layout == "catalogues":
            language = entry.language or next(other for other in corpus.languages if other != "en")
            return Catalogues(files, language, entry.markup, entry.portion)
        pattern = entry.id_pattern and entry.id_pattern.pattern
        if entry.layout == "sittings":
            if not files[0].member:
                raise ValueError("`layout: sittings` reads only `download:europarl/xml-files/ep-10-*.xml`")
            return Sittings(files[0], pattern, corpus.max_characters, split == "test")
        if self.edition == 1:
            return first_edition_source(files, entry.files, entry.layout, pattern, reading, corpus.languages)
        return source_of(
            files, entry.files, entry.layout, pattern, reading, corpus.languages, split == "test"
        )

    def family(self, name: str) -> tuple[bool, str]:
        """Return the key of the corpora that are split together with this one.

        Unless they say otherwise, all of the user's corpora that have English are one family.
        """
        entry, is_own = self.corpora[name], name in self.own_names
        has_english = is_own and "en" in (standard(language).code for language in entry.languages)
        return is_own, entry.family or ("" if has_english else name)

    def corpus(self, name: str) -> Cleaned:
        if not isinstance(name, str) or name not in self.corpora:
            raise ValueError(f"there is no corpus `{name}`. {nearest(str(name), self.corpora)}")
        if name not in self.described:
            family = [each for each in self.corpora if self.groups and self.family(each) == self.family(name)]
            corpora = {each: self.ungrouped(each) for each in {name, *family}}
            pools = {corpus.pool for corpus in corpora.values() if corpus.pool and self.groups}
            partition = Partition(tuple(sorted(pools, key=lambda pool: Partition((pool,)).digest)))
            for each, corpus in corpora.items():
                self.described[each] = (
                    replace(corpus, partition=partition) if corpus.pool in pools else corpus
                )
        return self.described[name]

    def ungrouped(self, name: str) -> Cleaned:
        entry = self.corpora[name]
        try:
            splits = [
                tuple(self.source(each, entry, split) for each in getattr(entry, split)) for split in SPLITS
            ]
        except ValueError as error:
            raise ValueError(f"in `corpora.{name}`, {error}") from None
        train, valid, test, holdout = splits
        shares = tuple(sorted(entry.shares.items()))
        corpus = Cleaned(
            name,
            tuple(entry.languages),
            train,
            valid,
            test,
            holdout,
            shares,
            entry.max_characters,
            portion=entry.portion,
            lowercase_tokens=entry.lowercase_tokens,
        )
        return (
            replace(corpus, spoken_as=tuple(map(standard, entry.languages))) if self.edition > 1 else corpus
        )


def corpus_with(languages: int) -> BeforeValidator:
    def look_up(name: str, info: ValidationInfo) -> Cleaned:
        assert isinstance(info.context, CorpusLibrary)
        corpus = info.context.corpus(name)
        if len(corpus.languages) != languages:
            raise ValueError(f"`{name}` has {len(corpus.languages)} language(s), but this needs {languages}")
        return corpus

    return BeforeValidator(look_up)


def look_up_file(reference: Any, info: ValidationInfo) -> File:
    assert isinstance(info.context, CorpusLibrary)
    return info.context.file(str(reference))


def look_up_model(reference: Any, info: ValidationInfo) -> File | str:
    """Resolve a pretrained model: a download or an existing file, or else a name on the Hugging Face hub."""
    assert isinstance(info.context, CorpusLibrary)
    name = str(reference)
    is_file = (
        name.startswith(DOWNLOAD) or name in info.context.remembered or Path(name).expanduser().is_file()
    )
    return look_up_file(reference, info) if is_file else name


Parallel = Annotated[InstanceOf[Cleaned], corpus_with(2)]
Monolingual = Annotated[InstanceOf[Cleaned], corpus_with(1)]
NamedFile = Annotated[InstanceOf[File], BeforeValidator(look_up_file)]
Pretrained = Annotated[InstanceOf[File] | str, BeforeValidator(look_up_model)]
