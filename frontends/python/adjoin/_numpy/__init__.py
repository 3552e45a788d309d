"""NumPy's and SciPy's functions on recorded values. `ufuncs` and `functions` hold the tables."""
