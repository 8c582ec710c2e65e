"""`zayan sheet` and `zayan score`: the labelling study, without the app."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zayan_core.cli import options, terminal
from zayan_core.errors import ZayanError
from zayan_core.files import write_whole
from zayan_core.tables.phrases import count, quote, quoted

if TYPE_CHECKING:
    from zayan_core.labelling.merging import Merge
    from zayan_core.labelling.scoring import Rater, Scores
    from zayan_core.workspace.studies import Study

_ID = click.IntRange(1, 2**31 - 1)


@click.command()
@click.option("--out", type=options.NEW_FILE, required=True, help="An .xlsx file with drop-downs, or a .csv.")
@click.option("--rows", type=int, help="How many test rows to draw. Default: 60.")
@click.option("--run", type=_ID, help="Default: the latest finished run.")
@click.option("--by-class", is_flag=True, default=None, help="Equally many rows of each class.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), help="Seeds the draw. Default: 0.")
@click.option("--name", help="The study's name in the app.")
@click.option("--study", type=_ID, help="Write the sheet of this study, and start no new one.")
@click.option("--key", type=options.NEW_FILE, help="Also write the owner's key, which holds the answers.")
@options.json_flag
def sheet(out: Path, key: Path | None, study: int | None, as_json: bool, **choices: Any) -> None:
    """Start a blind study, and write its sheet with an empty human_label column."""
    from zayan_core.labelling import setup, sheets
    from zayan_core.labelling.words import answer_names
    from zayan_core.workspace.studies import get_study, load_deck

    for path in filter(None, (out, key)):
        options.check_output(path, [])
        sheets.check_suffix(path.suffix)
        _protect_answers(path)
    if key and key.resolve() == out.resolve():
        raise ZayanError("The key holds the answers, so --key and --out must be different files.")
    choices = {name: value for name, value in choices.items() if value is not None}
    if study and choices:
        raise ZayanError(
            f"The rows of study {study} are frozen, so --{next(iter(choices)).replace('_', '-')} "
            "cannot go with --study."
        )
    chosen = get_study(study) if study else _start(**choices)
    deck, design = load_deck(chosen), chosen.design
    write_whole(out, sheets.blind_sheet(deck, out.suffix))
    if key:
        write_whole(key, sheets.take_key(chosen, key.suffix))
    terminal.warn(design.warnings)
    labels, power = list(answer_names(deck.classes).values()), setup.detectable(design.rows, design.accuracy)
    if as_json:
        terminal.print_json(
            {
                "study": chosen.id,
                "run": design.run,
                "rows": design.rows,
                "out": str(out),
                "labels": labels,
                "detectable": power,
            }
        )
    else:
        click.echo(f"Wrote the blind sheet of study {chosen.id} to {out}\n{setup.describe(design)}\n{power}")
        click.echo(f"Fill in human_label with one of: {', '.join(labels)}. Then run `zayan score`.")


def _protect_answers(path: Path) -> None:
    """The same command, run again, would otherwise wipe a sheet that someone has filled in."""
    from zayan_core.labelling.intake import holds_answers

    if path.exists() and holds_answers(path.read_bytes()):
        raise ZayanError(f"{path} has answers in it, which would be lost; give the new sheet another name.")


def _start(run: int | None = None, name: str = "", **choices: Any) -> "Study":
    from zayan_core.labelling.setup import Draw, start_study
    from zayan_core.workspace.runs import get_run, latest_scored

    chosen = get_run(run) if run else latest_scored()
    if chosen is None:
        raise ZayanError("No model has been trained yet; run `zayan train` first.")
    study = start_study(chosen, draw := Draw(**choices), name)
    if study.design.rows < draw.rows:
        terminal.warn(
            [f"The test set has only {count(study.design.rows, 'independent row')}, so all were taken."]
        )
    return study


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, type=options.FILE)
@click.option("--annotator", "names", multiple=True, help="Who filled it in; once a file. Default: its name.")
@click.option("--seen-labels", is_flag=True, help="They had seen these rows' labels before.")
@click.option("--overwrite", is_flag=True, help="Replace their earlier answers where the sheet differs.")
@click.option("--skip-problems", is_flag=True, help="Leave out the lines that cannot be used.")
@click.option("--study", type=_ID, help="Default: the one that the ids name. With it, FILE is optional.")
@click.option("--out", type=options.NEW_FILE, help="Also write the verdict and every table to this .zip.")
@options.json_flag
@options.reading_flags
def score(files: tuple[Path, ...], names: tuple[str, ...], out: Path | None, **flags: Any) -> None:
    """Import filled sheets, close their study and score it.

    Give all the sheets at once: answers that come after the closing are marked unblinded.
    """
    from zayan_core.labelling.scoring import score_study
    from zayan_core.labelling.tables import archive
    from zayan_core.workspace.answers import answer_log
    from zayan_core.workspace.studies import close_study

    if out:
        options.check_output(out, files)
        if out.suffix.lower() != ".zip":
            raise ZayanError(f"The tables are written as one .zip file, not as '{out.suffix}'.")
    study, merges = _review(files, names, flags)
    for each in merges:
        each.store(seen=flags["seen_labels"], overwrite=flags["overwrite"])
    log = answer_log(study.id).query("stands")
    if log.empty:
        raise ZayanError(f"Study {study.id} has no answers yet, so it stays open.")
    theirs = log[log["name"].isin([each.annotator for each in merges])]
    scores = score_study(close_study(study.id), blind_only=not (theirs["late"] | theirs["seen"]).any())
    if out:
        write_whole(out, archive(scores))
    _print(scores, [each for each in scores.annotators if each.name in set(theirs["name"])], flags["as_json"])


def _review(
    files: tuple[Path, ...], names: tuple[str, ...], flags: options.Flags
) -> tuple["Study", list["Merge"]]:
    """Check every file before any is stored, since closing cannot be undone."""
    from zayan_core.labelling.intake import read_sheet
    from zayan_core.labelling.merging import merge
    from zayan_core.tables.limits import check_size
    from zayan_core.workspace.answers import LONGEST_NAME
    from zayan_core.workspace.studies import get_study

    names = names or tuple(path.stem[:LONGEST_NAME] for path in files)
    if not len(files) == len(names) == len({" ".join(name.casefold().split()) for name in names}):
        raise ZayanError(
            "Each file needs its own annotator; give --annotator once for each, with different names."
        )
    study, merges = get_study(flags["study"]) if flags["study"] else None, []
    for path, name in zip(files, names, strict=True):
        check_size(path.stat().st_size, path.name)
        filled = read_sheet(path.read_bytes(), path.name, options.read_options(flags), study)
        study = filled.study
        merges.append(_checked(merge(filled, name), flags))
    if study is None:
        raise ZayanError("Give the filled sheets to score, or --study.")
    return study, merges


def _checked(merge: "Merge", flags: options.Flags) -> "Merge":
    filled = merge.sheet
    if len(filled.problems) and not (flags["skip_problems"] and filled.answers):
        raise ZayanError(
            f"{filled.complaint()}; correct them{', or give --skip-problems' if filled.answers else ''}."
        )
    if merge.changed and not flags["overwrite"]:
        raise ZayanError(
            f"{filled.name} differs from the stored answers of {quote(merge.annotator)} in "
            f"{quoted(answer.row for answer in merge.changed)}; give --overwrite, or another --annotator."
        )
    terminal.warn([f"{filled.complaint()}; they were left out."] if len(filled.problems) else [])
    terminal.warn(merge.notes)
    return merge


def _print(scores: "Scores", given: list["Rater"], as_json: bool) -> None:
    """The headline is that of the sheets that were `given`: their one annotator, or their vote."""
    from zayan_core.labelling import tables
    from zayan_core.labelling.scoring import majority_of
    from zayan_core.labelling.verdict import caveats, verdict

    terminal.warn(warnings := caveats(scores))
    headline = majority_of(given) if given[1:] else given[0] if given else scores.humans
    if not as_json:
        alpha = [f"\nKrippendorff's alpha: {tables.coefficient(scores.alpha)}"] if scores.vote else []
        click.echo("\n".join([verdict(scores), *map(_paragraph, scores.raters), *alpha]))
        click.echo(f"\nStudy {scores.study.id} is closed. Ranges are 95% intervals.")
        return
    study = {
        "verdict": verdict(scores),
        "annotators": [tables.figures(each) for each in scores.annotators],
        "majority_vote": scores.vote and tables.figures(scores.vote),
        "krippendorff_alpha": scores.vote and asdict(scores.alpha),
        "labels_to_check": tables.suspect_labels(scores)["row_id"].tolist(),
        "warnings": warnings,
    }
    terminal.print_json({"study": scores.study.id} | tables.figures(headline) | study)


def _paragraph(rater: "Rater") -> str:
    from zayan_core.labelling.tables import readable

    return "\n" + "\n".join(f"{name:<28}{value}" for name, value in readable(rater).items())
