from ..tables import ScanTables
from .network import Encoder, Network

class Scan(Encoder):
    def __init__(self, network: Network, scan: ScanTables) -> None: ...
