"""What methods and their axes are called, alike in the advice, the figures and the pages."""

from collections.abc import Iterable, Mapping

from dimred.methods import MODULES, get_method
from dimred.numerics.arrays import Array


def has_trait(method: str, trait: str) -> bool:
    """Whether a run's method declares this field of `Method`. Other people's methods declare none."""
    return method in MODULES and bool(getattr(get_method(method), trait))


def method_title(method: str) -> str:
    """Other people's methods keep their import path, since their class may be called PCA too."""
    if method in MODULES:
        return get_method(method).title
    return "Imported embedding" if method == "file" else method


def axis_titles(method: str, components: Iterable[int], traces: Mapping[str, Array]) -> list[str]:
    """For components counted from 0, with their share of the variance where the method knows it."""
    prefix = (
        (get_method(method).component_name or f"{method_title(method)} ")
        if method in MODULES
        else "Dimension "
    )
    ratios = traces.get("variance_ratios")
    return [f"{prefix}{i + 1}" + ("" if ratios is None else f" ({ratios[i]:.1%})") for i in components]
