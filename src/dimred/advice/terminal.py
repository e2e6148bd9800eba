"""The advice as the last lines of a run."""

from collections.abc import Iterator

from dimred.advice.record import Advice, Recommendation
from dimred.common.text import listing
from dimred.methods.naming import has_trait

MAX_HEADLINES = 12
"""Beyond these, a recommendation is printed only if it has a warning that was not printed yet."""


def closing_lines(advice: Advice) -> Iterator[str]:
    """Each recommendation with its warnings. A warning that several share is printed once, at the end."""
    recommendations = advice.recommendations
    sharing: dict[str, list[Recommendation]] = {}
    for each in recommendations:
        for warning in each.warnings:
            sharing.setdefault(warning, []).append(each)
    omitted = 0
    for place, each in enumerate(recommendations):
        own = [warning for warning in each.warnings if len(sharing[warning]) == 1]
        if place >= MAX_HEADLINES and not own:
            omitted += 1
            continue
        # Separated signals are read over time, and not as a map.
        grouping = None if has_trait(each.best.method, "separates_sources") else each.grouping
        yield (
            f"{each.headline} {grouping.summary}" if grouping and len(grouping.groups) > 1 else each.headline
        )
        if each.associations:
            weights = f" The features' weights are in {each.best.path}/loadings.csv."
            yield f"  {each.associations}" + weights * has_trait(each.best.method, "has_loadings")
        yield from (f"  Warning: {warning}" for warning in own)
    if omitted:
        yield f"The report has {omitted:,} more."
    for warning, warned in sharing.items():
        if len(warned) > 1:
            partly = {each.dataset for each in recommendations if warning not in each.warnings}
            places = (each.dataset + f" in {each.k}-D" * (each.dataset in partly) for each in warned)
            yield f"Warning for {listing(dict.fromkeys(places), 4)}: {warning}"
