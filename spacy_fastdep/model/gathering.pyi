from numpy import ndarray

def read(
    features: ndarray,
    column: int,
    vectors: ndarray,
    indices: ndarray,
    strip: ndarray,
    offsets: ndarray,
) -> None: ...
def add_gradient(
    d_features: ndarray,
    column: int,
    d_vectors: ndarray,
    indices: ndarray,
    strip: ndarray,
    offsets: ndarray,
) -> None: ...
