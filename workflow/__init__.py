"""The steps of `project.yml`. They run from a checkout, and are not installed."""
