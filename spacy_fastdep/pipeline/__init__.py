"""The spaCy component. Every `Language()` imports `factory`, so keep this file empty."""
