"""The one step between the Thinc model and the engine: parameters as plain arrays."""

import numpy
from thinc.api import Model

from ..engine.arrays import Feature, Hidden, Output, Weights
from ..model import parameters
from ..model.architectures import RUNNER_UP_MARGIN
from ..transitions.slots import child_columns
from .inventory import Inventory


def export(model: Model, inventory: Inventory) -> Weights:
    params = parameters.dump(model)
    if bad := [name for name, array in params.items() if not numpy.isfinite(array).all()]:
        raise ValueError(f"{bad[0]} holds NaN or infinite weights: lower the learning rate")
    slots, window = model.attrs["slots"], model.attrs["settings"]["window"]

    def hidden(name: str, features: dict[str, Feature]) -> Hidden:
        return Hidden(features, params[f"{name}.hidden.b"], params[f"{name}.meter.mean_square"])

    def output(name: str) -> Output:
        return Output(params[f"{name}.W"], params[f"{name}.b"])

    words, affixes = params["tagger.words.E"], params["tagger.affixes.E"]
    # Added one column at a time, so that the rounding is the same everywhere.
    known_affixes = sum(affixes[column] for column in inventory.word_affixes.T)
    known_words = numpy.hstack([words, known_affixes])

    def window_features(name: str) -> dict[str, Feature]:
        weights = _by_place(params[f"{name}.hidden.W"], window)
        affix_start, affix_end = words.shape[1], known_words.shape[1]
        features = {
            "words": Feature(known_words, weights[:, :affix_end]),
            "affixes": Feature(affixes, weights[:, affix_start:affix_end]),
        }
        if name == "segmenter":
            features["spaces"] = Feature(params["segmenter.spaces.E"], weights[:, affix_end:])
        return features

    word_width, tag_width = params["parser.words.E"].shape[1], params["parser.tags.E"].shape[1]
    of_slots, of_arcs = numpy.split(
        params["parser.hidden.W"], [len(slots) * (word_width + tag_width)]
    )
    of_slots = _by_place(of_slots, len(slots))
    parser_features = {
        "words": Feature(params["parser.words.E"], of_slots[:, :word_width]),
        "tags": Feature(params["parser.tags.E"], of_slots[:, word_width:]),
        "labels": Feature(params["parser.labels.E"], _by_place(of_arcs, len(child_columns(slots)))),
    }
    return Weights(
        segmenter=hidden("segmenter", window_features("segmenter")),
        starts=output("segmenter.output"),
        tagger=hidden("tagger", window_features("tagger")),
        tags=output("tagger.output"),
        parser=hidden("parser", parser_features),
        actions=output("parser.action_output"),
        labels=output("parser.label_output"),
        slots=slots,
        runner_up_margin=RUNNER_UP_MARGIN,
    )


def _by_place(weights: numpy.ndarray, places: int) -> numpy.ndarray:
    return weights.reshape(places, -1, weights.shape[1])
