"""Build a neighbour graph once, for all the runs that need it."""

from dimred.common.errors import Impossible
from dimred.common.records import save_record
from dimred.methods.base import GraphRequest
from dimred.methods.graph import build_graph
from dimred.steps.job import Job
from dimred.store.data import load_prepared


def run(job: Job) -> None:
    try:
        graph = build_graph(load_prepared(job.inputs["data"]).X, GraphRequest(**job.spec))
    except Impossible as reason:  # each run meets the same refusal, and is skipped with it
        print(reason)
        return
    save_record(job.out / "graph.npz", graph)
    print(f"{graph.indices.shape[1]} neighbours per sample, at a recall of {graph.recall:.3f}.")
