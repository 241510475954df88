"""Defines, trains and exports the five-block Xception. Needs the `train` extra."""
