"""Run dimred side by side with its peers, and write the results into docs/benchmarks.md."""

import json
from argparse import ArgumentParser
from fnmatch import fnmatch
from pathlib import Path
from subprocess import CalledProcessError

from benchmarks.case import all_cases
from benchmarks.measure import measure
from benchmarks.publish import Outcome, details, summary, this_machine, write_page, write_plot

STORE = Path(__file__).parent / "results.json"
DOCS = Path(__file__).parent.parent / "docs"


def publish(new: list[Outcome]) -> None:
    """Merge results into the stored ones, and write the page and the plot from all."""
    stored = json.loads(STORE.read_text()) if STORE.exists() else {}
    stored |= {one.case.name: {"machine": one.machine, "results": one.results} for one in new}
    STORE.write_text(json.dumps(stored, indent=1) + "\n")
    outcomes = [Outcome(case, **stored[name]) for name, case in all_cases().items() if name in stored]
    write_page(DOCS / "benchmarks.md", outcomes)
    write_plot(DOCS / "images" / "benchmarks.png", outcomes)


def main() -> None:
    cases = all_cases()
    parser = ArgumentParser("python -m benchmarks", description=__doc__, epilog=f"Cases: {', '.join(cases)}.")
    parser.add_argument("names", nargs="*", help="cases, or patterns such as 'tsne-*' (default: all)")
    parser.add_argument("--huge", action="store_true", help="include the cases of 1,000,000 rows in patterns")
    parser.add_argument("--scale", type=float, default=1, help="try a share of the rows; nothing is stored")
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
            outcomes.append(Outcome(case, measure(case, options.scale), this_machine()))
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
