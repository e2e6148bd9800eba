"""Run dimred side by side with its peers, and write the results into docs/benchmarks.md."""

from argparse import ArgumentParser
from fnmatch import fnmatch
from pathlib import Path
from subprocess import CalledProcessError

from benchmarks.case import OURS, Case, all_cases
from benchmarks.measure import measure
from benchmarks.publish import (
    Outcome,
    details,
    read_records,
    record,
    summary,
    write_page,
    write_plot,
    write_records,
)

STORE = Path(__file__).parent / "results.json"
DOCS = Path(__file__).parent.parent / "docs"


def publish(new: list[Outcome]) -> None:
    """Merge results into the stored ones, and write the page and the plot from all."""
    records = read_records(STORE) | {one.case.name: one.record for one in new}
    outcomes = [Outcome(case, records[name]) for name, case in all_cases().items() if name in records]
    write_records(STORE, {one.case.name: one.record for one in outcomes})
    write_page(DOCS / "benchmarks.md", outcomes)
    write_plot(DOCS / "images" / "benchmarks.png", outcomes)


def run(case: Case, scale: float, reuse: list[str]) -> Outcome:
    """Measure the case's programs, except those in `reuse` that have stored figures."""
    stored = read_records(STORE).get(case.name)
    earlier = stored.results if stored and scale == 1 else {}
    reused = {name: figures for name, figures in earlier.items() if name in reuse and name != OURS}
    names = [program.name for program in case.programs if program.name not in reused]
    return Outcome(case, record(case, measure(case, names, scale), reused))


def main() -> None:
    cases = all_cases()
    parser = ArgumentParser("python -m benchmarks", description=__doc__, epilog=f"Cases: {', '.join(cases)}.")
    parser.add_argument("names", nargs="*", help="cases, or patterns such as 'tsne-*' (default: all)")
    parser.add_argument("--huge", action="store_true", help="include the cases of 1,000,000 rows in patterns")
    parser.add_argument("--scale", type=float, default=1, help="try a share of the rows; nothing is stored")
    parser.add_argument(
        "--reuse", action="append", default=[], metavar="PROGRAM", help="keep this program's stored figures"
    )
    parser.add_argument("--redraw", action="store_true", help="only rewrite the docs from the stored results")
    options = parser.parse_args()
    if options.redraw:
        return publish([])

    chosen = {}
    for pattern in options.names or ["*"]:
        wanted = options.huge or pattern in cases
        found = {
            name: case for name, case in cases.items() if fnmatch(name, pattern) and (wanted or not case.huge)
        }
        chosen |= found or parser.error(f"no case matches {pattern!r}. Cases: {', '.join(cases)}.")
    outcomes, crashed = [], []
    for case in chosen.values():
        try:
            outcomes.append(run(case, options.scale, options.reuse))
        except CalledProcessError as error:
            crashed.append(str(error))
            continue
        print(details(outcomes[-1]), end="\n\n", flush=True)
        if options.scale == 1:
            publish(outcomes[-1:])
    print(summary(outcomes))
    if crashed:
        raise SystemExit("\n".join(["These cases were not measured:", *crashed]))


if __name__ == "__main__":
    main()
