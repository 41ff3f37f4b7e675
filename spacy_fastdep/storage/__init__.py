"""A model as data: its settings, its inventory, and the files that it is saved in."""
