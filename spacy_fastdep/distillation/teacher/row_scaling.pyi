import numpy

def to_bytes(
    values: numpy.ndarray, column_scales: numpy.ndarray
) -> tuple[numpy.ndarray, numpy.ndarray]: ...
def to_floats(
    sums: numpy.ndarray, row_steps: numpy.ndarray, steps: numpy.ndarray, bias: numpy.ndarray
) -> numpy.ndarray: ...
