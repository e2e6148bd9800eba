"""`dimred transform`: place new samples in a finished run."""

from pathlib import Path
from tempfile import TemporaryDirectory

from dimred.common.errors import UserError
from dimred.common.text import count
from dimred.numerics.parallel import threads
from dimred.preprocessing.new_samples import prepare_like
from dimred.store.data import load_prepared
from dimred.store.outputs import write_embedding
from dimred.store.runs import Run


def transform(run: Run, new_file: Path, output: Path) -> None:
    if output.exists() or output.is_symlink():
        raise UserError(f"{output} exists and is left as it is. Choose another name with --output.")
    if not output.parent.is_dir():
        raise UserError(f"{output}: there is no folder {output.parent}.")
    model = run.model()
    new = prepare_like(load_prepared(run.root / run.data_path), new_file)
    with threads():
        Y = model.transform(new.X)
    with TemporaryDirectory(prefix=".dimred-", dir=output.parent) as folder:  # so that it appears whole
        write_embedding(Path(folder, output.name), new, Y)
        Path(folder, output.name).rename(output)
    print(*new.summary, f"Wrote {output}: {count(len(Y), 'sample')} placed in {run.path}.", sep="\n")
