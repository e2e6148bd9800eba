"""The `dimred` command. Each subcommand imports its work only when it is called."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from dimred.cli.kinds import KINDS
from dimred.common.errors import UserError


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    arguments, rest = parser.parse_known_args(argv)
    if rest and arguments.command not in (_run, _verify):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.snakemake = rest
    try:
        return arguments.command(arguments) or 0
    except (UserError, OSError) as error:
        print(f"dimred: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> ArgumentParser:
    parser = ArgumentParser("dimred", description="Choose, defend and regenerate an embedding.")
    parser.add_argument("--version", action="version", version=f"dimred {version('dimred-pipeline')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, command: Callable[[Namespace], int | None]) -> ArgumentParser:
        sub = commands.add_parser(name, help=command.__doc__, description=command.__doc__, allow_abbrev=False)
        sub.set_defaults(command=command)
        return sub

    init = add("init", _init)
    init.add_argument("file", nargs="?", type=Path, help="your data; without it, the example is written")
    init.add_argument("--kind", choices=KINDS, help="how to prepare the data (default: recognize it)")
    init.add_argument("--metadata", type=Path, metavar="SHEET", help="a sample sheet, joined by id")
    init.add_argument("--label", metavar="COLUMN", help="the column that colours the plots")

    run = add("run", _run)
    run.add_argument("--partial", action="store_true", help="report runs that keep failing as failed")
    run.add_argument("--profile", default="workstation", help="workstation, slurm, cluster, or your own")
    run.add_argument("--configfile", type=Path, help="a config in place of config.yaml")
    run.add_argument("-d", "--directory", type=Path, default=Path(), help="the working directory")

    transform = add("transform", _transform)
    transform.add_argument(
        "run",
        help="a run's folder, or a choice: dataset=wine,method=pca,k=2 or dataset=wine,recommended=true",
    )
    transform.add_argument("file", type=Path, help="the new samples")
    transform.add_argument("-o", "--output", type=Path, help="the CSV to write (default: FILE_embedding.csv)")
    transform.add_argument("--results", type=Path, default=Path("results"), help="where to choose the run")

    export = add("export", _export)
    export.add_argument(
        "runs", nargs="*", metavar="RUN", help="as for transform (default: the recommended maps)"
    )
    export.add_argument("-o", "--output", type=Path, help="the .h5ad, .parquet or .csv file to write")
    export.add_argument("--dataset", help="whose runs to export, if there are several data sets")
    export.add_argument("--into", type=Path, help="the .h5ad file to copy (default: the data set's own)")
    export.add_argument("--results", type=Path, default=Path("results"), help="where to choose the runs")

    explore = add("explore", _explore)
    explore.add_argument("--configfile", type=Path, help="whose data sets to offer (default: config.yaml)")
    explore.add_argument("--port", type=int, help="the port on 127.0.0.1 (default: a free one)")
    explore.add_argument("--no-browser", action="store_true", help="only print the address")

    verify = add("verify", _verify)
    verify.add_argument("--results", type=Path, default=Path("results"), help="the folder to verify")
    verify.add_argument("--tolerance", type=float, default=0.02, help="for equal scores (default: 0.02)")

    clean = add("clean", _clean)
    clean.add_argument("--configfile", type=Path, action="append", help="keep what it uses; may be repeated")
    clean.add_argument("--remove", action="store_true", help="remove them")
    return parser


def _init(arguments: Namespace) -> None:
    """Write a config.yaml and a Snakefile for your data."""
    from dimred.cli.init import init

    init(arguments.file, arguments.kind, arguments.metadata, arguments.label)


def _run(arguments: Namespace) -> int:
    """Run the workflow here, or resume it. Further options and targets go to Snakemake."""
    from dimred.cli.run import run

    # Last, because Snakemake would take a target that follows it for a further config.
    config = ["--configfile", str(arguments.configfile)] if arguments.configfile else []
    return run([*arguments.snakemake, *config], arguments.profile, arguments.directory, arguments.partial)


def _transform(arguments: Namespace) -> None:
    """Place new samples in a finished run."""
    from dimred.cli.find_run import choose_run
    from dimred.cli.transform import transform

    output = arguments.output or Path(f"{arguments.file.resolve().name.partition('.')[0]}_embedding.csv")
    transform(choose_run(arguments.run, arguments.results), arguments.file, output)


def _export(arguments: Namespace) -> None:
    """Write maps, groups and per-point scores into a copy of your .h5ad file, or as one table."""
    from dimred.cli.export import export

    export(arguments.runs, arguments.results, arguments.dataset, arguments.output, arguments.into)


def _explore(arguments: Namespace) -> None:
    """Try methods and parameters live, on a local page."""
    from dimred.cli.explore import explore

    explore(arguments.configfile, arguments.port, not arguments.no_browser)


def _verify(arguments: Namespace) -> int:
    """Recompute a results folder in scratch space and compare each run. Further options go to Snakemake."""
    from dimred.cli.verify import verify

    # `dimred verify FOLDER` reads naturally, but argparse cannot tell it from the 8 in `--cores 8`.
    if arguments.snakemake and not arguments.snakemake[0].startswith("-"):
        arguments.results = Path(arguments.snakemake.pop(0))
    return verify(arguments.results, arguments.tolerance, arguments.snakemake)


def _clean(arguments: Namespace) -> None:
    """List the cached runs that the config no longer uses."""
    from dimred.cli.clean import clean

    clean(arguments.configfile or [Path("config.yaml")], arguments.remove)
