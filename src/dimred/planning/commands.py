"""The shell command of a job. Local jobs go to warm workers; the others get a process of their own."""

import hashlib
import json
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from dimred import steps
from dimred.common.files import SCRATCH, write_atomically
from dimred.common.records import to_json
from dimred.numerics.parallel import available_cores
from dimred.planning.task import Task
from dimred.steps.pool import NEW_PROCESS, start_pool

CLIENT = Path(steps.__file__).with_name("client.py")


def write_orders(tasks: Iterable[Task], root: Path) -> Path:
    """A file with a line per task, which `dimred.steps.runner` reads as an `Order`."""
    text = "".join(f"{task.step} {task.name} {json.dumps(order(task, root))}\n" for task in tasks)
    path = SCRATCH / "plans" / hashlib.sha256(text.encode()).hexdigest()[:16]
    if not path.exists():
        write_atomically(path, text)
    return path


def order(task: Task, root: Path) -> dict[str, object]:
    head = {"root": str(root), "step": task.step, "name": task.name, "module": task.module or task.step}
    reads = {"files": task.files, "fits": task.fits, "runs_users_code": task.runs_users_code}
    return head | {"spec": to_json(task.spec)} | reads


def command(task: Task, orders: Path, planned: float, warm: bool) -> str:
    """The rule adds the number of threads. `planned` is when the code was hashed."""
    arguments = [str(orders), task.step, task.name, f"{planned:.3f}"]
    if warm and task.step != "fetch":  # downloads only wait, and should hold no worker
        kind = "single" if task.runs_users_code else "shared"
        client = [sys.executable, "-I", "-S", str(CLIENT)]
        return shlex.join([*client, start_pool(), str(available_cores()), kind, *arguments])
    return shlex.join([*NEW_PROCESS, *arguments])
