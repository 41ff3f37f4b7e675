from numpy import ndarray

def fit(
    rows: ndarray,
    columns: ndarray,
    priors: ndarray,
    answers: ndarray,
    order: ndarray,
    n_rows: int,
    rate: float,
) -> ndarray: ...
