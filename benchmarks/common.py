"""Constructed surveys, and the measuring of a command."""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import NamedTuple

from fieldkit.demo.rhs import constructed_surveys
from fieldkit.store import new_id, open_store
from fieldkit.store.forms import find_form
from fieldkit.survey.survey import Survey
from tests.examples import FULL_RHS

FIELDKIT = [str(Path(sys.executable).with_name("fieldkit"))]


def write_surveys(path, count, seed=0, details=lambda number: {}):
    """Complete RHS surveys, each spliced at random from the spot-checks and sweep-ups of the three examples.

    `details` gives further answers for each survey, by its number.
    """
    random_state = random.Random(seed)
    keys = list(dict.fromkeys(key for example in (*FULL_RHS, details(0)) for key in example))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, keys)
        writer.writeheader()
        for number in range(count):
            survey = random_state.choice(FULL_RHS) | {"site": f"site-{number:05}"}
            for spot in range(1, 11):
                source, start = random_state.choice(FULL_RHS), f"spot.{random_state.randint(1, 10)}."
                survey |= {f"spot.{spot}.{k.removeprefix(start)}": v for k, v in source.items() if k.startswith(start)}
            writer.writerow(survey | details(number))


def write_keyed_store(path, count, seed=0):
    """RHS surveys that were keyed cell by cell. Returns how many changes that makes."""
    form = find_form("rhs", None)
    with open_store(path, create=True) as store, store.transaction():
        for answers in constructed_surveys(form, count, seed, name=f"laptop{seed}"):
            store.write(Survey(new_id(), form, {}), [("keyed", dict([cell])) for cell in answers.items()])
        return store.version()


class Cost(NamedTuple):
    """Of a whole process."""

    wall_s: float
    cpu_s: float
    megabytes: float


def measure(*command, statuses=(0,)):
    started = time.perf_counter()
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in statuses:
        sys.exit(f"{command} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)


def least_cpu_s(*command, runs=5):
    return min(measure(*command).cpu_s for _ in range(runs))


@contextmanager
def scratch_project(folder=None):
    """Work in a folder that has a profile of its own."""
    with tempfile.TemporaryDirectory() as scratch, chdir(folder or scratch):
        os.environ["FIELDKIT_HOME"] = str(Path.cwd())
        Path("settings.json").write_text('{"welcomed": true}')
        yield Path.cwd()


def verdict(met):
    return "met" if met else "MISSED"
