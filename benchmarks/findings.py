"""How long `what-if` takes to rank one survey's measures, as a whole command. The target is 1 s.

python -m benchmarks.findings
"""

import os
import tempfile
from pathlib import Path

from benchmarks.common import FIELDKIT, least_cpu_s, verdict
from fieldkit.demo import add_examples
from fieldkit.store import open_store
from fieldkit.store.forms import find_form
from tests.examples import FULL_RHS

TARGET_S = 1
CASES = (
    "example-urban",
    "example-lowland",
    "example-lowland --by rhs-status",
    "inferred",
    "example-ditch",
    "example-slow",
)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FIELDKIT_HOME"] = folder
        add_examples(path := Path(folder) / "fieldkit.db")
        marks = {f"inferred.{key}": "0.8" for key in FULL_RHS[1] if key.startswith("spot.7.") and ".veg." not in key}
        with open_store(path) as store:
            lowland = store.survey("example-lowland").answers
            store.add(find_form("rhs", store), lowland | marks | {"site": "inferred"}, origin="demo")
        scoring = least_cpu_s(*FIELDKIT, "score", "example-urban", "--db", path)
        print(f"score example-urban: {scoring:.2f} s of CPU")
        for case in CASES:
            took = least_cpu_s(*FIELDKIT, "what-if", *case.split(), "--db", path)
            print(f"what-if {case}: {took:.2f} s, {took / scoring:.1f} times that; {verdict(took <= TARGET_S)}")


if __name__ == "__main__":
    main()
