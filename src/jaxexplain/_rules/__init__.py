"""One file per cause, in a folder per family: evidence in, a finding or nothing out.

A file is found by being here. Files whose names start with `_` hold what a family shares.
"""
