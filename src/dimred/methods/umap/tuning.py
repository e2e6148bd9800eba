"""Arguments of umap-learn that the estimator takes and the config does not, with their meaning there."""

from dataclasses import dataclass

from dimred.common.parameters import parameter


@dataclass(frozen=True)
class Tuning:
    learning_rate: float = parameter(1.0, "Factor on the step size.", above=0, at_most=100)
    repulsion_strength: float = parameter(1.0, "Factor on the push from random points.", at_least=0)
    negative_sample_rate: int = parameter(5, "Random points that push, per pull.", at_least=0, at_most=1000)
    set_op_mix_ratio: float = parameter(
        1.0,
        "1 joins the neighbourhoods by fuzzy union; less mixes in their intersection.",
        above=0,
        at_most=1,
    )
    local_connectivity: float = parameter(1.0, "Nearest neighbours with full membership.", at_least=0)
    a: float | None = parameter(None, "With b, the map's membership 1 / (1 + a d²ᵇ).", above=0)
    b: float | None = parameter(None, "Unless both are set, min_dist and spread decide them.", above=0)
