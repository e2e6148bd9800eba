"""Run one job in a process of its own, or be the parent of the warm workers.

`python -m dimred.steps PLAN STEP NAME PLANNED THREADS`, or `python -m dimred.steps serve POOL SOCKET PIPE`.
"""

import os
import sys

if __name__ == "__main__":
    # Before the libraries load. BLAS gets one thread because our blocks are the parallel part.
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[pool] = "1"
    for pool in ("NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT", "RAYON_NUM_THREADS"):
        os.environ[pool] = "1"

    from dimred.steps import runner, worker

    status = worker.serve(*sys.argv[2:]) if sys.argv[1] == "serve" else runner.main(*sys.argv[1:])
    os._exit(status)  # unloading numba or matplotlib would take longer than a small fit
