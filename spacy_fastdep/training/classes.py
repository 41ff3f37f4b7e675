"""Gold labels and tags as a model's classes."""

import numpy

from ..errors import UserError
from ..formats.conllu.sentence import BLANK
from ..storage.inventory import Inventory


class Classes:
    def __init__(self, inventory: Inventory) -> None:
        self.tags, self.cases = inventory.tags, numpy.array(inventory.cases, object)
        # A model that has stopped lowering arcs has several classes for one label.
        self.label_rows = {label: 1 + inventory.labels.index(label) for label in inventory.labels}
        self.tag_masks: dict[tuple, numpy.ndarray] = {}

    def label_row(self, label: tuple[str, str] | None) -> int:
        if label is None:
            return 0
        row = self.label_rows.get(label) or self.label_rows.get((label[0], ""))
        if row is None:
            raise UserError(
                f"the label {label[0]!r} was not in the data that the model was initialised "
                "with: call add_label, or extend(get_examples), before training on it"
            )
        return row

    def tag_mask(self, tag: tuple[str, str], case: str | None = None) -> numpy.ndarray:
        """A case that is unknown, or has no class, allows any."""
        if (tag, case) not in self.tag_masks:
            upos, xpos = tag
            mask = [upos in ("", u) and xpos in ("", x or BLANK) for u, x in self.tags]
            if upos and not any(mask):
                mask = [upos == u for u, _ in self.tags]
            if not any(mask):
                raise UserError(
                    f"the tag {'/'.join(filter(None, tag))!r} was not in the data that the model "
                    "was initialised with: call extend(get_examples) before training on it"
                )
            allowed = numpy.array(mask) & any(tag)
            if len(self.cases) and (of_case := allowed & (self.cases == case)).any():
                allowed = of_case
            self.tag_masks[tag, case] = allowed
        return self.tag_masks[tag, case]
