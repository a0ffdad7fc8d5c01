"""Tools for working on voxcl: `python -m scripts.NAME`."""
