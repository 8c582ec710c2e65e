"""Putting the sections together as one file."""

import time

from jinja2 import Environment, PackageLoader, StrictUndefined

from zayan_core.analysis.verdict import beats_guessing, verdict
from zayan_core.analysis.wording import AGREEMENT, number
from zayan_core.charts import offline
from zayan_core.labelling.verdict import moment
from zayan_core.report import sections
from zayan_core.report.experiments import experiments
from zayan_core.report.sections import Scored
from zayan_core.report.studies import studies
from zayan_core.workspace.runs import Run

_SECTIONS = (
    sections.method,
    sections.data,
    sections.assessment,
    sections.importance,
    experiments,
    studies,
    sections.training,
    sections.record,
)


def render(run: Run) -> bytes:
    """The report of a scored run whose `sections.IMPORTANCE` is stored."""
    scored = Scored.of(run)
    results, made = scored.results, (section(scored) for section in _SECTIONS)
    page = _environment().get_template("page.html")
    return page.render(
        run=run,
        trained=moment(run.created),
        written=moment(time.time()),
        verdict=verdict(results),
        useful=beats_guessing(results),
        warnings=results.giveaways + results.warnings,
        numbers=_headline(scored),
        sections=[section for section in made if section.blocks],
        library=offline.library(),
    ).encode()


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "embed": offline.embed,
        "number": number,
        "kind": lambda block: type(block).__name__,
    }
    return environment


def _headline(scored: Scored) -> list[tuple[str, ...]]:
    """Each score's label, value, and the two ends of its interval."""
    return [
        (label, *(number(value, *style) for value in scored.agreement.loc[name]))
        for name, (label, _, *style) in AGREEMENT.items()
    ]
