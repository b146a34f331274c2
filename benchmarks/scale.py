"""How each command's CPU time grows from 1,000 surveys to 10,000. Run: python -m benchmarks.scale"""

from pathlib import Path

from benchmarks.common import FIELDKIT, measure, scratch_project, verdict, write_surveys

MOST_GROWTH = 12
COMMANDS = (
    "import rhs surveys.csv",
    "import rhs surveys.csv --update",
    "list",
    "sites",
    "conflicts",
    "score",
    "score --json",
    "check",
    "rank",
    "rank --by hqa-1998",
    "trend",
    "context site-7",
    "rules --verify",
    "export all.csv",
    "export all.xlsx",
    "export all.gpkg",
    "report report.xlsx",
    "iac similar site-7@2026",
    "approve --form rhs --dry-run",
    "doctor",
    "backup copy.db",
    "merge copy.db --db other.db",
    "sync stick",
)


def visit(number):
    """Two visits to each site, with what the findings and maps need."""
    site = number // 2
    return {
        "site": f"site-{site}",
        "date": f"{2025 + number % 2}-06-15",
        "river": f"River {site % 40}",
        "position.spot6": f"{52 + site % 40 / 40:.4f} {-3 + site / 10_000:.4f}",
        "map.altitude_m": site % 300,
        "map.slope_m_km": 1 + site % 17,
        "map.source_distance_km": 1 + site % 41,
    }


def costs(count):
    with scratch_project():
        write_surveys(Path("surveys.csv"), count, details=visit)
        Path("stick").mkdir()
        return [
            measure(*FIELDKIT, *command.split(), statuses=(0, 1) if command == "check" else (0,))
            for command in COMMANDS
        ]


def main():
    print(f"{'command':32}{'1,000':>8}{'10,000':>9}{'ratio':>7}{'memory':>9}  at most {MOST_GROWTH}")
    for command, small, large in zip(COMMANDS, costs(1_000), costs(10_000), strict=True):
        growth = large.cpu_s / small.cpu_s
        figures = f"{small.cpu_s:7.1f}s{large.cpu_s:8.1f}s{growth:7.1f}{large.megabytes:6.0f} MB"
        print(f"{command:32}{figures}  {verdict(growth <= MOST_GROWTH)}")


if __name__ == "__main__":
    main()
