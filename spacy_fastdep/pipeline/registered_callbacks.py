"""spaCy loads these with any package's callbacks, so what they need is imported on use."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language


def dynamic_oracle_v1(
    total_steps: int, after: float = 0.3
) -> Callable[[Language, dict[str, Any]], None]:
    from .callbacks import oracle_callback

    return oracle_callback(total_steps, after)


def sentence_threshold_v1() -> Callable[[Language], Language]:
    from .callbacks import threshold_callback

    return threshold_callback()


def whole_model_v1() -> Callable[[Language], Language]:
    from .callbacks import whole_model_callback

    return whole_model_callback()
