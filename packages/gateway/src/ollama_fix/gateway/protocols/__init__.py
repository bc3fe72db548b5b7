"""One module for each wire protocol. `table.py` says which path leads to which."""
