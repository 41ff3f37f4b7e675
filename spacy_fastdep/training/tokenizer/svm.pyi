import numpy

def fit(
    features: numpy.ndarray,
    bounds: numpy.ndarray,
    answers: numpy.ndarray,
    costs: numpy.ndarray,
    n_features: int,
    n_passes: int,
) -> numpy.ndarray: ...
