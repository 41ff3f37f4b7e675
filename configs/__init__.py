"""The training configs, installed as `spacy_fastdep.configs`."""
