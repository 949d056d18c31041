"""Whatever goes wrong ends in a plain message or a clean exit, with nothing lost and no process left."""

import gc
import json
import shutil
import subprocess
import sys
import zipfile

import psutil
import pyarrow as pa
import pyarrow.parquet
import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from engine.study.choices import Choice, Scheme
from engine.tables.options import NewFile
from gui.settings import settings_path
from gui.worker.requests import jobs
from tests.gui.driver import choosing, pressing
from tests.processes import alive
from tests.support import DATA, SAMPLES

Button = QMessageBox.StandardButton
QUICK = {"models": (Choice("ridge"),), "scheme": Scheme("kfold", 5)}
ENDLESS = {"models": (Choice("forest", (("n_estimators", 100_000),)),), "scheme": Scheme("kfold", 5)}


def start_endless_run(user):
    """Returns the worker and its children, once they are fitting."""
    user.session.change(**ENDLESS)
    user.settle()
    worker = psutil.Process(user.session.worker.process_id)
    user.click("Run")
    user.wait(lambda: user.session.is_running and (worker.children() or psutil.cpu_count() == 1))
    return [worker, *worker.children(recursive=True)]


@pytest.fixture
def houses(user, tmp_path):
    user.open(shutil.copy(SAMPLES / "sacramento.csv", tmp_path / "houses.csv"), "price")
    return user


def assert_gone(user, processes):
    user.wait(lambda: not alive(processes), 20)


@pytest.mark.slow
def test_cancel_a_long_fit_and_run_again_although_the_source_has_vanished(houses, tmp_path):
    window, session = houses.window, houses.session
    processes = start_endless_run(houses)
    session.run()
    houses.click("Run")
    assert [ticket.request.job for ticket in session.worker._tickets] == ["run"]
    window.files.open(SAMPLES / "mtcars.csv")
    assert "A run is under way" in window.banner.text()

    (tmp_path / "houses.csv").unlink()
    houses.click("Cancel")
    assert_gone(houses, processes)
    assert (window.status.label.text(), session.answers) == ("Ready", [])
    houses.run(**QUICK)
    assert "Ridge misses price" in houses.texts(window.results.answer)

    before = session.workspace
    session.read_again(header_row=2)
    houses.settle()
    assert "There is no file" in window.banner.text()
    session.open(NewFile(DATA / "open-quote.csv"))
    houses.settle()
    assert "never closes" in window.banner.text()
    session.export(
        jobs.write_table(tmp_path / "absent" / "p.csv", "predictions", before.runs[0], "1", before.presentation)
    )
    houses.settle()
    assert "cannot be written" in window.banner.text()
    assert session.workspace == before


def test_folds_appear_as_they_finish_with_the_time_left(houses):
    houses.session.change(models=(Choice("tree"),), scheme=Scheme("subsampling", repeats=100_000))
    houses.click("Run")
    live = houses.window.results.progress.live
    houses.wait(lambda: live._canvas and "left" in houses.window.status.label.text())
    assert live.isVisible() and live._canvas.chart.series[0].y


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.sampled(2)
def test_a_finished_candidate_shows_at_once_and_outlives_the_run(houses, tmp_path, is_killed):
    results, session = houses.window.results, houses.session
    session.change(models=(*ENDLESS["models"], Choice("ridge")), scheme=ENDLESS["scheme"])
    houses.click("Run")
    houses.wait(lambda: "Ridge misses price" in houses.texts(results.progress.so_far))
    assert session.is_running and results.progress.so_far.isVisible()
    if is_killed:
        psutil.Process(session.worker.process_id).kill()
    else:
        houses.click("Cancel")
    houses.wait(lambda: session.answers)
    session.save(tmp_path / "p.foldwise")
    houses.settle()
    session.open(NewFile(tmp_path / "p.foldwise"))
    houses.settle()
    shown = houses.texts(results.answer)
    assert "Ridge misses price" in shown and "The run stopped before Random forest" in shown
    assert len(session.answers) == 1 and results.page.blocks


@pytest.mark.slow
def test_a_killed_worker(houses):
    processes = start_endless_run(houses)
    processes[0].kill()
    houses.wait(lambda: "stopped unexpectedly" in houses.window.banner.text())
    assert_gone(houses, processes)
    houses.run(**QUICK)
    assert len(houses.session.answers) == 1


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="Only Linux can limit another process's memory")
@pytest.mark.slow
def test_a_worker_that_runs_out_of_memory(houses, tmp_path):
    houses.run(**QUICK)
    worker = psutil.Process(houses.session.worker.process_id)
    houses.wait(worker.children)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(3_000_000_000)
    worker.rlimit(psutil.RLIMIT_AS, (worker.memory_info().vms + 1_000_000_000,) * 2)
    houses.session.open(NewFile(tmp_path / "huge.csv"))
    houses.settle()
    assert "not enough memory" in houses.window.banner.text()
    houses.run(seed=1)
    assert len(houses.session.answers) == 2


@pytest.mark.slow
def test_closing_during_a_run_asks_first_and_leaves_nothing(houses, tmp_path):
    window = houses.window
    houses.run(**QUICK)
    processes = start_endless_run(houses)
    houses.answering(pressing(Button.Cancel))
    window.frame.close()
    assert window.frame.isVisible() and houses.session.is_running
    houses.answering(pressing(Button.Save), choosing(tmp_path / "kept.foldwise"))
    window.frame.close()
    houses.wait(lambda: not window.frame.isVisible())
    assert_gone(houses, processes)
    assert (tmp_path / "kept.foldwise").exists() and not houses.session.scratch.folder.exists()


CRASHING = """
from PySide6.QtWidgets import QApplication
from tests.gui.test_faults import *
from tests.gui.driver import Driver

application = QApplication([])
user = Driver()
user.open(SAMPLES / "sacramento.csv", "price")
user.run(**QUICK)
start_endless_run(user)
print("running", flush=True)
application.exec()
"""


@pytest.mark.slow
def test_a_window_killed_during_a_run_leaves_no_process_and_its_work_is_recovered(start):
    with subprocess.Popen(
        [sys.executable, "-c", CRASHING], cwd=DATA.parent.parent, stdout=subprocess.PIPE, text=True
    ) as crashing:
        assert crashing.stdout.readline() == "running\n"
        processes = psutil.Process(crashing.pid).children(recursive=True)
        crashing.kill()
    user = start(lambda user: user.answering(pressing(Button.Yes)))
    assert_gone(user, processes)
    user.settle()
    assert "Ridge misses price" in user.texts(user.window.results.answer)
    assert user.session.study.models == ENDLESS["models"] and user.window.frame.isWindowModified()
    assert user.session.scratch.abandoned() is None


def leave_unsaved_work_in_format_1(folder):
    folder.mkdir(parents=True)
    with zipfile.ZipFile(DATA / "version-1-looks.foldwise") as saved, zipfile.ZipFile(folder / "a.result", "w") as run:
        for name in filter(lambda name: name.startswith("runs/0/"), saved.namelist()):
            run.writestr(name.replace("runs/0", "run"), saved.read(name))
        table = pyarrow.parquet.read_table(pa.py_buffer(saved.read("tables/0.parquet")))
        index = json.loads(saved.read("project.json"))
    with pa.ipc.new_file(str(folder / "b.table"), table.schema) as file:
        file.write_table(table)
    run = {"table": "b.table", "result": "a.result", "draft": index["study"], "study": index["study"]}
    work = {"table": "b.table", "study": index["study"], "runs": [run], "presentation": index["presentation"]}
    (folder / "unsaved.json").write_text(json.dumps(work | {"project": ""}), encoding="utf-8")


def test_work_that_an_earlier_release_left_is_recovered_and_what_cannot_be_read_is_kept(start, home):
    leave_unsaved_work_in_format_1(home / "scratch" / "1")
    (home / "scratch" / "2").mkdir()
    (home / "scratch" / "2" / "unsaved.json").write_bytes(b'{"from a newer release": 1}')
    user = start(lambda user: user.answering(pressing(Button.Yes)))
    user.settle()
    assert "predicts mpg" in user.texts(user.window.results.answer)
    assert user.session.study.input_columns == ["wt", "hp", "cyl", "carb"]
    assert (home / "scratch" / "2" / "unsaved.json").exists()


def test_a_damaged_settings_file(start):
    settings_path().write_bytes(b'{"recent_files": \xff')
    user = start()
    assert "settings file was damaged" in user.window.banner.text()
    user.open(DATA / "rents.csv")
    again = start()
    again.settle()
    assert again.button("rents.csv")


@pytest.mark.slow
def test_fifty_runs_leave_no_widgets_or_figures_behind(houses):
    def counts():
        gc.collect()
        return len(QApplication.allWidgets()), sum(type(one).__name__ == "Figure" for one in gc.get_objects())

    houses.run(**QUICK)
    houses.run(seed=1)
    before = counts()
    for seed in range(2, 50):
        houses.session.change(seed=seed)
        houses.session.run()
        houses.wait(lambda: not houses.session.is_running)
    houses.settle()
    assert len(houses.session.answers) == 50
    assert all(after <= earlier + 4 for after, earlier in zip(counts(), before))


def test_the_window_shows_before_the_numeric_libraries_load():
    code = (
        "import sys, main, gui.launch; from PySide6.QtWidgets import QApplication;"
        "from gui.frame import Frame; application = QApplication([]); frame = Frame(); "
        "frame.show(); application.processEvents();"
        "print(sorted({'numpy', 'pandas', 'sklearn', 'matplotlib', 'pyarrow'} & set(sys.modules)))"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", code], cwd=DATA.parent.parent, capture_output=True, text=True, check=True
        ).stdout
        == "[]\n"
    )


def test_only_the_worker_and_a_running_command_load_the_table_libraries():
    code = (
        "import sys, gui.window, engine.commands.parser;"
        "print(sorted({'pandas', 'sklearn', 'pyarrow'} & set(sys.modules)))"
    )
    loaded = subprocess.run([sys.executable, "-c", code], cwd=DATA.parent.parent, capture_output=True, text=True)
    assert loaded.stdout == "[]\n"


def test_figures_show_while_the_only_candidate_is_under_way(houses):
    figures = houses.window.results.progress.figures
    houses.session.change(models=(Choice("tree"),), scheme=Scheme("subsampling", repeats=100_000))
    houses.click("Run")
    houses.wait(lambda: "tested so far, Decision tree has MAE" in figures.text())
    assert figures.isVisible() and "95% interval" in figures.text() and houses.session.is_running
    houses.click("Cancel")
    houses.wait(lambda: not figures.text())


def test_another_measure_needs_no_split_and_another_model_keeps_the_known_one(houses):
    stages = []
    houses.run(models=(Choice("tree"),))
    houses.session.worker.status.connect(lambda status: stages.append(status.stage))
    houses.run(metric="rmse")
    assert not stages and len(houses.session.answers) == 2
    houses.run(models=(Choice("tree"), Choice("ridge")))
    assert stages and len(houses.session.answers[-1].models) == 2
