"""Run a command on a one-node Slurm cluster of its own: `python slurm.py COMMAND...`, as root.

Start it under `unshare --net --mount`, so that the daemons see no network and /etc/slurm stays as it is.
"""

import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path


def settings(state, host):
    yield from [
        "ClusterName=dimred",
        f"SlurmctldHost={host}(127.0.0.1)",
        "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny",
        "SlurmUser=root",
        f"AuthInfo=socket={state}/munge",
        "ProctrackType=proctrack/linuxproc",
        "TaskPlugin=task/none",
        "MailProg=/bin/true",
        "SelectType=select/cons_tres",
        "SelectTypeParameters=CR_Core_Memory",
        "SchedulerParameters=batch_sched_delay=0",
        f"NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000",
        "PartitionName=only Nodes=ALL Default=YES State=UP",
    ]
    for key in (
        "StateSaveLocation",
        "SlurmdSpoolDir",
        "SlurmctldPidFile",
        "SlurmdPidFile",
        "SlurmctldLogFile",
    ):
        yield f"{key}={state}/{key}"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "Slurm did not start"
        time.sleep(0.2)


def main(command):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as daemons:

        def start(*arguments):
            process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            daemons.enter_context(process)
            daemons.callback(process.terminate)

        state = Path(folder)
        state.chmod(0o755)
        (state / "slurm.conf").write_text(
            "\n".join(settings(state, socket.gethostname().split(".")[0])) + "\n"
        )
        for step in (
            ["ip", "link", "set", "lo", "up"],
            ["ip", "address", "add", "127.0.0.2/8", "dev", "lo"],  # name lookups need an address besides .1
            ["mount", "--bind", state, "/etc/slurm"],  # job steps look for the settings only there
            ["mungekey", "--create", f"--keyfile={state}/key"],
        ):
            subprocess.run(step, check=True)
        files = (f"--{name}-file={state}/{name}" for name in ("key", "pid", "seed"))
        start("munged", "--foreground", f"--socket={state}/munge", *files)
        wait_for((state / "munge").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_for(lambda: subprocess.getoutput("sinfo --noheader --format=%t") == "idle")
        return subprocess.run(command, timeout=2400, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
