"""Learning where sentences start, once the rest of the network is trained."""
