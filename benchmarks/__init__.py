"""Stock and fixed, side by side. Run them all with `nox -s bench`."""
