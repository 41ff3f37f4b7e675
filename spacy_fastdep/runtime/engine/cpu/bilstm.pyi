from ..tables import EncoderTables
from .network import Encoder, Network

class BiLSTM(Encoder):
    def __init__(self, network: Network, encoder: EncoderTables) -> None: ...
