"""Constructed surveys, and the measuring of a command."""

import csv
import os
import random
import subprocess
import sys
import time
from pathlib import Path

from fieldkit.demo.rhs import constructed_surveys
from fieldkit.store import new_id, open_store
from fieldkit.store.forms import find_form
from fieldkit.survey.survey import Survey
from tests.examples import FULL_RHS

FIELDKIT = [str(Path(sys.executable).with_name("fieldkit"))]


def write_surveys(path, count, seed=0):
    """Complete RHS surveys, each spliced at random from the spot-checks and sweep-ups of the three examples."""
    random_state = random.Random(seed)
    keys = list(dict.fromkeys(key for example in FULL_RHS for key in example))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, keys)
        writer.writeheader()
        for number in range(count):
            survey = random_state.choice(FULL_RHS) | {"site": f"site-{number:05}"}
            for spot in range(1, 11):
                source, start = random_state.choice(FULL_RHS), f"spot.{random_state.randint(1, 10)}."
                survey |= {f"spot.{spot}.{k.removeprefix(start)}": v for k, v in source.items() if k.startswith(start)}
            writer.writerow(survey)


def write_keyed_store(path, count, seed=0):
    """RHS surveys that were keyed cell by cell. Returns how many changes that makes."""
    form = find_form("rhs", None)
    with open_store(path, create=True) as store, store.transaction():
        for answers in constructed_surveys(form, count, seed, name=f"laptop{seed}"):
            store.write(Survey(new_id(), form, {}), [("keyed", dict([cell])) for cell in answers.items()])
        return store.version()


def measure(*command):
    """Wall seconds and peak resident megabytes of a whole process."""
    started = time.perf_counter()
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def verdict(met):
    return "met" if met else "MISSED"
