"""`zayan compare`."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zayan_core.cli import options, terminal
from zayan_core.cli.datasets import stored
from zayan_core.cli.experiment import conduct, print_summary
from zayan_core.errors import ZayanError
from zayan_core.presets import PRESETS

if TYPE_CHECKING:
    from zayan_core.analysis.standings import Ranking
    from zayan_core.experiments.contest import Contest
    from zayan_core.workspace.findings import Findings

_PREPARATION = ("subsample", "components", "balance", "feature_noise", "label_noise")


def _list_models(context: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked:
        from zayan_core.experiments.contest import catalogue

        terminal.print_table(catalogue().drop(columns=["Model", "Family"]))
        context.exit()


@click.command()
@click.argument("data", type=options.FILE, nargs=-1, required=True)
@click.option(
    "--target", required=True, multiple=True, metavar="COLUMN", help="The classes: once, or once a table."
)
@click.option(
    "--test",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    multiple=True,
    help="The test rows: once a table, or - for none. Default: hold out a fifth.",
)
@click.option("--models", metavar="A,B", help="Names from --list, default or all. Default: the quick ones.")
@click.option(
    "--list", is_flag=True, is_eager=True, expose_value=False, callback=_list_models, help="List the models."
)
@click.option(
    "--loss",
    type=click.Choice(["plain", "weighted", "both"]),
    default="plain",
    help="Weight the classes equally, in the models that can. Default: plain.",
)
@click.option("--trials", type=int, default=0, help="Tune each model with this many Optuna trials.")
@click.option(
    "--folds", type=int, default=0, help="Score on folds of the training rows, not on the test set."
)
@click.option("--limit", type=float, default=600, help="Seconds for one fit; 0 for no limit. Default: 600.")
@click.option("--subsample", type=int, default=0, help="Train on this many rows, stratified.")
@click.option("--pca", "components", type=int, default=0, help="Train on this many principal components.")
@click.option("--balance", is_flag=True, help="Fill each training class up with synthetic rows.")
@click.option("--feature-noise", type=float, default=0.0, help="Add noise in training, such as 0.5 of a std.")
@click.option(
    "--label-noise", type=float, default=0.0, help="Give this share of training rows a wrong class."
)
@click.option("--preset", type=click.Choice(PRESETS), default="fast", help="Of zayan. Default: fast.")
@options.seed_flag
@options.device_flag
@options.scheduler_flag
@options.json_flag
@options.role_flags
@options.reading_flags
def compare(data: tuple[Path, ...], **flags: Any) -> None:
    """Train several models on the same rows, and rank them. Several tables are also ranked together."""
    from zayan_core.experiments.contest import KIND
    from zayan_core.jobs.comparison import failure_line, scored

    tables = dict(zip(data, _flags_of_tables(data, flags), strict=True))
    contest, results = _contest(data, tables, flags), {}
    for path, own in tables.items():
        if data[1:]:
            click.echo(f"\n{own['table_name']}", err=True)
        findings = results[own["table_name"]] = conduct(KIND, contest.title, path, own, contest.options)
        if not data[1:]:
            scored(findings)
        terminal.warn(failure_line(*each) for each in findings.tables["failures"][["model", "reason"]].values)
    if data[1:]:
        _print_several(results, flags["as_json"])
    elif flags["as_json"]:
        terminal.print_json(_one_json(findings))
    else:
        print_summary(findings)


def _flags_of_tables(paths: tuple[Path, ...], flags: options.Flags) -> Iterator[options.Flags]:
    """Each table's own target, test file and name, and the roles of the columns that it has."""
    targets, tests = flags["target"], flags["test"] or [Path("-")] * len(paths)
    if len(targets) not in (1, len(paths)):
        raise ZayanError("Give --target once, or once for each table in their order.")
    if len(tests) != len(paths):
        raise ZayanError("Give --test once for each table in their order, with - for a table that has none.")
    roles = _roles_of_tables(paths, flags) if paths[1:] else [{}]
    for number, (name, test) in enumerate(zip(_names(paths), tests, strict=True)):
        own = {"target": targets[number % len(targets)], "test": None if test == Path("-") else test}
        yield flags | own | roles[number] | {"table_name": name}


def _names(paths: tuple[Path, ...]) -> list[str]:
    """The files' names; or their folders' if those tell them apart, as for urban/training.csv."""
    for names in ([path.stem for path in paths], [path.resolve().parent.name for path in paths]):
        if len(set(names)) == len(paths):
            return names
    return [str(path) for path in paths]


def _roles_of_tables(paths: tuple[Path, ...], flags: options.Flags) -> list[options.Flags]:
    from zayan_core.tables.read import load_table

    if not any(flags[role] for role in options.ROLES):
        return [{}] * len(paths)
    tables = [load_table(path, options.read_options(flags)) for path in paths]
    chosen = options.role_choices(
        flags, lambda name: next(filter(None, (t.find(name) for t in tables)), None)
    )
    if missing := [name for name in chosen if not any(table.find(name) for table in tables)]:
        raise ZayanError(f"None of the tables has a column called '{missing[0]}'.")
    return [
        {
            role: [name for name in chosen if chosen[name] == role and table.find(name)]
            for role in options.ROLES
        }
        for table in tables
    ]


def _contest(paths: tuple[Path, ...], tables: dict[Path, options.Flags], flags: options.Flags) -> "Contest":
    """Every table is checked before the first is started."""
    from zayan_core.experiments.contest import KIND, Contest, chosen_models
    from zayan_core.experiments.preparation import Preparation
    from zayan_core.jobs.comparison import table_of
    from zayan_core.jobs.experiment import expected
    from zayan_core.workspace.partition import partition

    preparation = Preparation(**{name: flags[name] for name in _PREPARATION})
    with ExitStack() as files:
        datasets = [files.enter_context(stored(path, own["test"], own)) for path, own in tables.items()]
        if len(set(map(table_of, datasets))) < len(paths):
            raise ZayanError("One table is given twice, and would count twice in the ranks.")
        models = chosen_models(flags["models"], max(len(partition(each).train) for each in datasets))
        contest = Contest(models, flags["loss"], flags["trials"], flags["folds"], flags["limit"], preparation)
        for dataset in datasets:
            expected(KIND, dataset, options.plan_of(flags), contest.options)
    return contest


def _one_json(findings: "Findings") -> dict[str, Any]:
    tables = findings.tables
    board = tables["leaderboard"].to_dict("records") if "leaderboard" in tables else []
    return {
        "models": [
            line | ({"tuned": json.loads(line["tuned"])} if "tuned" in line else {}) for line in board
        ],
        "failed": tables["failures"].to_dict("records"),
        "scored_rows": int(tables["about"]["rows"][0]),
        "majority_accuracy": tables["about"]["guessing"][0],
        "verdict": findings.note,
    }


def _print_several(results: dict[str, "Findings"], as_json: bool) -> None:
    from zayan_core.analysis.standings import rank_models
    from zayan_core.jobs.comparison import accuracies

    ranking = rank_models(accuracies(results))
    if as_json:
        terminal.print_json(_several_json(results, ranking))
        return
    for name, findings in results.items():
        click.echo(f"{name}: {findings.note}")
    click.echo()
    terminal.print_table(ranking.summary)
    click.echo(f"\n{ranking.verdict} {ranking.caution}".rstrip())


def _several_json(results: dict[str, "Findings"], ranking: "Ranking") -> dict[str, Any]:
    tables = {name: _one_json(findings) for name, findings in results.items()}
    names = {line["model"]: line["name"] for table in tables.values() for line in table["models"]}
    return {
        "models": ranking.ranks.assign(name=names).reset_index().to_dict("records"),
        "friedman": vars(ranking.friedman),
        "critical_difference": ranking.critical_difference,
        "nemenyi": ranking.nemenyi.to_dict(),
        "wilcoxon": ranking.wilcoxon.assign(model=ranking.top.index[0]).to_dict("records"),
        "verdict": f"{ranking.verdict} {ranking.caution}".strip(),
        "tables": tables,
    }
