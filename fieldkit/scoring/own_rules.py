"""A team's own rule files and the fitted models that they name, from a project or from a path."""

import errno
import os
from dataclasses import dataclass, field
from pathlib import Path

from fieldkit.errors import DefinitionError
from fieldkit.overwrite import is_kept_copy, replacing
from fieldkit.store import Store, project, store_if_any
from fieldkit.store.project_folder import RULES
from fieldkit.survey.tomlfile import TomlTable, decode_definition, packaged, parse_toml, read_definition
from fieldkit.survey.wording import quoted


@dataclass(frozen=True)
class OwnRules:
    folder: Path = Path()
    files: dict[str, bytes] = field(default_factory=dict)  # by name
    disputed: dict[str, str] = field(default_factory=dict)  # for a file in conflict, the part of the project it is in
    is_project: bool = False  # then it may have come from another laptop, and can name no file but these

    @classmethod
    def at(cls, path: Path) -> "OwnRules":
        """One rule file, or a folder of them."""
        paths = [file for file in path.glob("*.toml") if not is_kept_copy(file)] if path.is_dir() else [path]
        return cls(path if path.is_dir() else path.parent, {p.name: read_definition(p).encode() for p in paths})

    @classmethod
    def of_project(cls, folder: Path, store: Store | None) -> "OwnRules":
        own = cls(folder / RULES, is_project=True)
        for part in project.parts(folder, store).values():
            for path, data in part.contents.items() if part.name.startswith(f"{RULES}/") else ():
                own.files[name := path.partition("/")[2]] = data
                if part.in_conflict:
                    own.disputed[name] = part.name
        return own

    @classmethod
    def beside(cls, store_path: Path) -> "OwnRules":
        with store_if_any(store_path) as store:
            return cls.of_project(store_path.parent, store)

    def tables(self) -> dict[str, TomlTable]:
        """The rule files, by name."""
        names = sorted(name for name in self.files if not name.lower().endswith(".json"))
        places = {name: str(self.folder / name) for name in names}
        return {name: parse_toml(decode_definition(self.files[name], place), place) for name, place in places.items()}

    def read(self, path: Path) -> bytes:
        """A model that a rule file names."""
        if not self.is_project:
            return path.read_bytes()
        if path.parent != self.folder or path.name not in self.files:
            raise FileNotFoundError(errno.ENOENT, f"{os.strerror(errno.ENOENT)} in the project's folder of rules")
        return self.files[path.name]


def copy_rules(name: str, store_path: Path) -> Path:
    """Put a shipped rule set where it replaces the original. Rules that are in force are never replaced."""
    shipped = packaged("fieldkit.forms", "rules")
    if name not in shipped:
        raise DefinitionError(f"There is no rule set {quoted(name)}. There are: {', '.join(shipped)}.")
    target = project.catch_up_at(store_path) / RULES / f"{name}.toml"
    if target.exists():
        raise DefinitionError(f"{target} is there already. Edit it, or delete it to go back to the shipped rules.")
    with replacing(target, "rules", make_folder=True) as path:
        path.write_text(read_definition(shipped[name]), encoding="utf-8")
    project.catch_up_at(store_path)  # so that two laptops which each copy the rules have the same starting point
    return target
