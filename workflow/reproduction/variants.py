"""What to train, and what the papers found."""

from typing import Any, NamedTuple

MODEL = "components.fast_dep.model"
# base.cfg as the thesis's Main model: it reads UPOS. Sentences are given, so the window shrinks.
MAIN = {
    f"{MODEL}.tags.source": "upos",
    f"{MODEL}.tags.width": 16,
    f"{MODEL}.window.embed_width": 4,
    f"{MODEL}.window.segmenter_width": 4,
    f"{MODEL}.classifier.dropout": 0.2,
    "corpora.dev.with_tags": True,
}
LONG_RUN = 4


class Variant(NamedTuple):
    title: str
    overrides: dict[str, Any]
    config: str | None = None  # a file in configs/, in place of base.cfg
    # In budgets. None: the config's own number of steps.
    length: int | None = 1


def _main(title: str, **blocks: dict[str, Any]) -> Variant:
    changes = {f"{MODEL}.{b}.{key}": value for b in blocks for key, value in blocks[b].items()}
    return Variant(title, MAIN | changes)


_ACTIVATIONS = {
    "identity": (73.99, 65.51),
    "quadratic": (79.70, 72.75),
    "cubic": (80.26, 72.80),
    "quartic": (80.34, 73.40),
    "quintic": (80.71, 73.02),
    "sextic": (80.55, 72.57),
    "relu": (80.00, 71.96),
    "tanh": (77.19, 69.76),
    "sigmoid": (76.88, 68.03),
    "tanh-cube": (77.80, 70.06),
}
_BILSTM = {"kind": "bilstm", "depth": 1, "width": 64, "affix_width": 0, "dropout": 0.15}

# `fast` also supplies the predicted tags.
VARIANTS = {
    "fast": Variant("base.cfg, with its own tagger", {}),
    "main": _main("Main"),
    "main_long": Variant(f"Main, {LONG_RUN} times the budget", MAIN, length=LONG_RUN),
    "grandchildren": _main("+ grandchildren", classifier={"slots": "grandchildren"}),
    "no_arcs": _main("− arc features", classifier={"slots": "no_arcs"}),
    **{
        kind: _main(f"{kind} output", classifier={"output": kind})
        for kind in ("scaled", "shifted", "combined")
    },
    **{n: _main(n, classifier={"activation": n}) for n in _ACTIVATIONS if n != "quartic"},
    **{
        f"extra_{n}": _main(
            f"+ {n} sigmoid layer{'s' if n > 1 else ''}", classifier={"extra_layers": n}
        )
        for n in (1, 2, 3)
    },
    "pretrained": _main("pretrained vectors", words={"pretrained": True}),
    "no_tags": _main("− tags", tags={"source": "none"}),
    "no_labels": _main("− child labels", classifier={"child_labels": False}),
    "bilstm": _main("+ BiLSTM", encoder=_BILSTM),
    "pos_bilstm": _main("+ POS-BiLSTM", encoder=_BILSTM | {"scaffold": True}),
    "thesis_main": Variant("Main, published settings", {}, "thesis_main.cfg", None),
    "chen_manning": Variant("Chen and Manning, published settings", {}, "chen_manning.cfg", None),
    "thesis_bilstm": Variant("POS-BiLSTM, published settings", {}, "thesis_bilstm.cfg", None),
}

# Each table's variants, with the thesis's (UAS, LAS, words/s) from predicted tags.
TABLES: dict[str, dict[str, tuple[float, ...]]] = {
    "Feature sets (Table 6.7, on PTB)": {
        "main": (80.69, 74.25, 44_864),
        "grandchildren": (80.80, 73.99, 43_834),
        "no_arcs": (74.89, 64.79, 60_760),
    },
    "Outputs (Table 6.8, on PTB)": {
        "main": (80.57, 73.80, 44_294),
        "scaled": (80.54, 73.95, 43_665),
        "shifted": (80.51, 73.95, 43_757),
        "combined": (80.41, 74.67, 39_190),
    },
    "Activations (Table 6.9, on PTB; Main's is quartic)": {
        name.replace("quartic", "main"): scores for name, scores in _ACTIVATIONS.items()
    },
    "Hidden layers (Table 6.10, on PTB)": {
        "main": (80.55, 73.99, 42_961),
        "extra_1": (80.73, 73.23, 43_450),
        "extra_2": (80.71, 73.18, 43_314),
        "extra_3": (80.69, 73.31, 42_787),
    },
    "Word vectors (Table 6.11, on PTB)": {
        "main": (80.41, 73.70, 44_102),
        "pretrained": (80.32, 73.90, 43_911),
    },
    "Encoders (Table 6.12, on PTB)": {
        "main": (80.41, 73.70, 44_102),
        "bilstm": (82.85, 76.23, 18_515),
        "pos_bilstm": (85.53, 80.91, 18_493),
    },
    "Tag and label embeddings (Chen and Manning's ablation)": {
        "main": (),
        "no_tags": (),
        "no_labels": (),
    },
    "Whole parsers (Table 6.13, on UD English)": {
        "thesis_main": (72.21, 62.92, 39_584),
        "main": (),
        "main_long": (),
        "thesis_bilstm": (77.46, 69.45, 16_375),
        "chen_manning": (66.89, 58.54, 11_242),
        "fast": (),
    },
}
# Table 6.16, on PTB.
PUBLISHED_MINUTES = {"main": 27, "grandchildren": 33, "no_arcs": 33, "combined": 37}
PUBLISHED_MINUTES |= {"extra_1": 31, "extra_2": 32, "extra_3": 32, "pretrained": 20}
PUBLISHED_MINUTES |= {"bilstm": 194, "pos_bilstm": 196}

# The pairs that a verdict rests on. Those closer than CLOSE in LAS get more seeds.
COMPARISONS = [
    ("main", "cubic"),
    ("grandchildren", "main"),
    ("main", "no_arcs"),
    ("main", "combined"),
    *((f"extra_{n}", "main") for n in (1, 2, 3)),
    ("pos_bilstm", "bilstm"),
    ("main", "no_tags"),
    ("main", "no_labels"),
]
CLOSE, SEEDS = 0.5, (0, 1, 2)
