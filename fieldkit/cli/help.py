"""The top level of the command: its help, with the commands grouped by task, and its usage errors."""

from typing import Any

import typer
from typer.core import TyperGroup

from fieldkit.survey.wording import printable

TASKS = {
    "Get started": ("demo", "settings", "sites", "forms", "fields"),
    "Enter surveys": ("new", "edit", "import", "photos", "set", "delete", "undelete"),
    "Look and score": ("list", "show", "check", "score", "fish", "rules"),
    "Find what matters": ("rank", "what-if", "trend", "compare", "context"),
    "Write for others": ("report", "export", "print", "template"),
    "Work as a team": ("sync", "merge", "conflicts", "resolve", "history", "revert"),
    "Review": ("rekey", "differences", "approve"),
    "Keep it safe": ("backup", "restore", "doctor"),
    "Model and predict": ("iac", "hbi", "elm", "hsi", "mbes"),
}


class Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Typer's own panels would load Rich's Markdown, which doubles the time that help takes."""
        width = max(map(len, self.commands))
        room = formatter.width - width - 4
        for task, names in TASKS.items():
            with formatter.section(task):
                formatter.write_dl(
                    [(name.ljust(width), self.commands[name].get_short_help_str(room)) for name in names]
                )

    def invoke(self, ctx: Any) -> Any:
        """A usage error quotes what was given, which may be a file's name with escape codes in it."""
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            error.message = printable(error.message)
            raise
