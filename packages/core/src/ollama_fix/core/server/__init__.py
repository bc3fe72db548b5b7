"""What a server and a model can do. This is the only layer that knows versions."""
