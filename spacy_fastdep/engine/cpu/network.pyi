from ..tables import Tables

class Network:
    def __init__(self, tables: Tables, kernel: str) -> None: ...
