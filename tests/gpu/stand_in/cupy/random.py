import numpy

from ._arrays import lifted

_state = numpy.random.RandomState(0)
seed = _state.seed
normal, uniform, randint, random = map(
    lifted, (_state.normal, _state.uniform, _state.randint, _state.random_sample)
)
