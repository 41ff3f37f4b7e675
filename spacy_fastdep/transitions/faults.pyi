from numpy import ndarray

def mend(
    heads: ndarray,
    tags: ndarray,
    labels: ndarray,
    fixes: ndarray,
    bits: ndarray,
    is_pronoun: ndarray,
) -> ndarray: ...
