"""Build a neighbour graph once, for all the runs that need it."""

from dimred.common.errors import Impossible
from dimred.common.records import save_record
from dimred.methods import get_method
from dimred.methods.graph import build_graph
from dimred.preprocessing.arguments import settings_of
from dimred.preprocessing.method_input import method_input
from dimred.steps.job import Job
from dimred.steps.specs import FitSpec


def run(job: Job[FitSpec]) -> None:
    """The spec is that of one of these runs."""
    method, view, graph = get_method(job.spec.method), job.spec.view, None
    assert method.graph
    try:
        settings = settings_of(method, job.spec.parameters)
        X, settings = method_input(method, settings, view.load_data(job.root), view.load_space(job.root))
        graph = build_graph(X, method.graph(settings))
        print(f"{graph.indices.shape[1]} neighbours per sample, at a recall of {graph.recall:.3f}.")
    except Impossible as reason:  # each run meets the same refusal, and is skipped with it
        print(reason)
    save_record(job.out / "graph.npz", graph)
