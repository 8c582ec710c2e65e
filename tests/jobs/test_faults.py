"""Processes that die in mid-write, or start at the same moment."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.labelling.scripted import BRIEFLY, join
from zayan_core.files import write_whole
from zayan_core.jobs.start import add_training
from zayan_core.labelling.setup import Draw, start_study
from zayan_core.workspace.results import load_results
from zayan_core.workspace.runs import Plan, delete_run, get_run, list_runs
from zayan_core.workspace.store import query
from zayan_core.workspace.studies import load_deck

LIMIT = 500_000


def dying_in_mid_write(module, *arguments):
    """The command for a module that the system kills as soon as any of its files passes `LIMIT` bytes."""
    code = (
        "import resource, runpy, signal, sys; sys.dont_write_bytecode = True;"
        "signal.signal(signal.SIGXFSZ, signal.SIG_DFL); resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({LIMIT}, {LIMIT}));"
        f"runpy.run_module({module!r}, run_name='__main__', alter_sys=True)"
    )
    return [sys.executable, "-c", code, *map(str, arguments)]


def test_a_job_killed_while_it_saves_leaves_no_half_of_a_model(dataset_of, survey, train_run, home):
    earlier = train_run(dataset_of(survey), **BRIEFLY)
    model = earlier.model_path.read_bytes()
    run, job_id = add_training(dataset_of(survey), Plan(settings=BRIEFLY | {"ff_dim": 1024}))
    assert subprocess.run(dying_in_mid_write("zayan_core.jobs", job_id)).returncode == -signal.SIGXFSZ
    assert [(path.suffix, path.stat().st_size) for path in run.folder.iterdir()] == [(".partial", LIMIT)]
    assert "killed" in get_run(run.id).job.message
    assert not get_run(run.id).has_model
    assert earlier.model_path.read_bytes() == model
    assert train_run(dataset_of(survey), **BRIEFLY).scored  # the dead job no longer holds the queue
    delete_run(run.id)
    assert not list(home.rglob("*.partial"))


def test_a_later_write_clears_an_abandoned_file_and_nothing_else(tmp_path):
    names = [".zayan-old.partial", ".zayan-fresh.partial", ".theirs.partial"]
    for name in names:
        (tmp_path / name).touch()
    for name in names[::2]:
        os.utime(tmp_path / name, (time.time() - 7200,) * 2)
    write_whole(tmp_path / "out.csv", b"1")
    assert {path.name for path in tmp_path.iterdir()} == {*names[1:], "out.csv"}


ANSWERING = """
import itertools, sys
from zayan_core.workspace.answers import Answer, add_answers, annotator_of
person = annotator_of(sys.argv[1])
for turn in itertools.count(1):
    add_answers(person, [Answer(sys.argv[2], 0)] * 500, "cards")
    print(turn, flush=True)
"""


def test_a_kill_among_writes_keeps_every_confirmed_answer(dataset_of, survey, train_run):
    study = start_study(train_run(dataset_of(survey), **BRIEFLY), Draw(rows=10))
    for pause in (0.001, 0.004, 0.011):
        person = join(study, f"Script {pause}")
        command = [sys.executable, "-c", ANSWERING, person.token, load_deck(study).rows.index[0]]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            first = writer.stdout.readline()
            time.sleep(pause)
            writer.kill()
            confirmed = int((first + writer.stdout.read()).split()[-1])
        stored = query("SELECT count(*) FROM answers WHERE annotator = ?", person.id)[0][0]
        assert stored in (500 * confirmed, 500 * (confirmed + 1))
    assert query("PRAGMA integrity_check")[0][0] == "ok"


def test_two_commands_at_once_in_a_new_workspace(survey, tmp_path):
    survey.to_csv(tmp_path / "survey.csv", index=False)
    train = [
        sys.executable,
        "-m",
        "zayan_core.cli",
        "train",
        tmp_path / "survey.csv",
        "--target=cover",
        "--json",
    ]
    both = [
        subprocess.Popen([*train, "--steps=60", f"--seed={seed}"], stdout=subprocess.PIPE) for seed in (0, 1)
    ]
    printed = [json.loads(process.communicate(timeout=180)[0]) for process in both]
    assert {each["run"] for each in printed} == set(list_runs()) == {1, 2}
    results = [load_results(get_run(each["run"])) for each in printed]
    assert [each.accuracy["value"] for each in results] == pytest.approx(
        [each["accuracy"] for each in printed]
    )
    assert results[0].test_set == results[1].test_set
