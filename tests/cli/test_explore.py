"""`hlscl explore`, on local processes and on a cluster."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from distributed import Client

from hlscl.cli.main import main
from hlscl.report.front import Point, front

SOURCE = "__kernel void k(__global uchar *x) { x[get_global_id(0)] += 1; }"


@pytest.fixture
def command(tmp_path):
    (tmp_path / "k.cl").write_text(SOURCE)
    launch = ["--global", "256", "--arg", "x=random:256", "--sim", "amaranth", "--json"]
    return ["explore", str(tmp_path / "k.cl"), *launch, "-o", str(tmp_path)]


def test_the_front_holds_what_nothing_beats():
    points = [Point({"n": n}, c, 100, luts) for n, (c, luts) in enumerate([(9, 1), (5, 2), (6, 3)])]
    assert front([*points, Point({}, problem="mismatch")]) == points[:2]


def test_finished_points_are_not_measured_again(command, tmp_path, capsys):
    assert main([*command, "--pes", "1"]) == 0
    path = tmp_path / "k.sweep.json"
    stored = json.loads(path.read_text())
    stored["points"][0]["cycles"] = 123_456
    path.write_text(json.dumps(stored))
    capsys.readouterr()

    assert main([*command, "--pes", "1,2"]) == 0
    points = json.loads(capsys.readouterr().out)["points"]
    assert points[0]["cycles"] == 123_456 and 128 < points[1]["cycles"] < 256 + 100
    assert (tmp_path / "k.sweep.png").read_bytes().startswith(b"\x89PNG")

    assert main([*command, "--pes", "1", "--seed", "1"]) == 2
    assert "another source, launch or version" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "does not hold a sweep"),
        ('{"format": 1, "job": "", "points": [{"options": {}}]}', "does not hold a sweep"),
        ('{"format": 2}', "has format 2"),
    ],
)
def test_a_stored_sweep_that_cannot_be_used_is_left_alone(command, tmp_path, capsys, text, message):
    (tmp_path / "k.sweep.json").write_text(text)
    assert main(command) == 2 and message in capsys.readouterr().err
    assert (tmp_path / "k.sweep.json").read_text() == text


def test_a_bad_value_fails_before_any_work(command, tmp_path, capsys):
    assert main([*command, "--pes", "1,3"]) == 2
    assert "pes must be one of" in capsys.readouterr().err
    assert not (tmp_path / "k.sweep.json").exists()


def test_a_cluster_finishes_without_a_worker_that_dies(command, tmp_path):
    def start(*words):
        return subprocess.Popen([sys.executable, "-m", *words], stderr=subprocess.DEVNULL)

    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", str(tmp_path / "scheduler.json")]
    processes = [start("distributed.cli.dask_scheduler", *common, "--port", "0")]
    for _ in range(2):
        processes += [start("distributed.cli.dask_worker", *common, "--no-nanny", "--nthreads=1")]
    try:
        with Client(scheduler_file=str(tmp_path / "scheduler.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            pids = client.run(os.getpid)
            words = [*command, "--pes", "1,2,4", "--scheduler", client.scheduler.address]
            script = "import sys; from hlscl.cli.main import main; sys.exit(main())"
            sweep = subprocess.Popen([sys.executable, "-c", script, *words], stdout=subprocess.PIPE)
            processes.append(sweep)
            while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
                assert sweep.poll() is None
                time.sleep(0.1)
            os.kill(pids[busy[0]], signal.SIGKILL)
            points = json.loads(sweep.communicate(timeout=400)[0])["points"]
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert sweep.returncode == 0
    assert points[0]["cycles"] > points[1]["cycles"] > points[2]["cycles"]
