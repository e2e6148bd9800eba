"""The config's `report:` section."""

from dataclasses import dataclass

from dimred.common.parameters import parameter


@dataclass(frozen=True)
class ReportSettings:
    feature_values: bool | tuple[str, ...] = parameter(
        False,
        "Put prepared feature values into `report.html`, to colour by and to compare selections. `true` "
        "includes as many features as fit, and a list of names or patterns such as `[CD3E, 'MS4A*']` only "
        "those. Whoever receives the report can read these values.",
    )
