"""Prints docs/settings.md from the settings' own declarations."""

from itertools import groupby

from zayan_core.config import SETTINGS, Setting
from zayan_core.presets import resolve_settings

_INTRO = """# Settings

Each is a field on the Train page, a parameter of `ZayanClassifier`, and a flag of `zayan train` with hyphens
for underscores. Where `fast` has two values, they are for 500 and 20,000 rows of 30 features."""


def settings_page() -> str:
    lines = [_INTRO]
    for section, names in groupby(SETTINGS, lambda name: SETTINGS[name].section):
        lines += [f"\n## {section}\n", "| Setting | `fast` | `paper` | Allowed | Meaning |", "|---" * 5 + "|"]
        lines += [_line(name, SETTINGS[name]) for name in names]
    return "\n".join(lines)


def _line(name: str, setting: Setting) -> str:
    fast = [str(getattr(resolve_settings("fast", {}, rows, 30), name)) for rows in (500, 20_000)]
    paper = getattr(resolve_settings("paper", {}, 500, 30), name)
    allowed = (", " if setting.kind is str else " to ").join(map(str, setting.allowed))
    values = ", ".join(fast) if len(set(fast)) > 1 else fast[0]
    return f"| `{name}` | {values} | {paper} | {allowed} | {setting.help} |"


if __name__ == "__main__":
    print(settings_page())
