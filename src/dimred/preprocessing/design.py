"""Check that a batch correction can be made without removing what the label describes."""

import numpy as np

from dimred.common.errors import UserError
from dimred.common.text import count, listing
from dimred.preprocessing.dataset import NO_LABEL, Prepared


def check_batches(data: Prepared) -> None:
    batches = data.batches
    if batches is None:
        return
    if (unknown := np.array([batch in NO_LABEL for batch in batches.tolist()])).any():
        raise UserError(
            f"batch: {data.batch} is missing for {count(unknown.sum(), 'sample')}: "
            f"{listing(data.ids[unknown])}. Fill it in, or leave these samples out with filter."
        )
    if 2 * (number := len(set(batches.tolist()))) > len(batches):
        raise UserError(
            f"batch: {data.batch} has {number:,} different values for {len(batches):,} samples, so "
            "correcting for it would remove most differences. Name a column that groups the samples."
        )
    if data.label is None:
        return
    labels = data.classes.codes if data.classes else data.metadata[data.label]
    known = labels >= 0 if data.classes else ~np.isnan(labels)
    pairs = set(zip(batches[known].tolist(), labels[known].tolist(), strict=True))
    batch_count, label_count = (len({pair[side] for pair in pairs}) for side in (0, 1))
    if min(batch_count, label_count) < 2:
        return
    if len(pairs) == batch_count:
        relation = f"all samples of one {data.batch} have the same {data.label}"
    elif data.classes and len(pairs) == label_count:
        relation = f"all samples of one {data.label} are in the same {data.batch}"
    else:
        return
    raise UserError(
        f"batch: {data.batch} is wholly confounded with the label: {relation}. Correcting for it would "
        f"remove differences in {data.label} too, and no method can tell the two apart. Remove batch, or "
        "choose another label."
    )
