"""Real Ollama servers and scripted models, for tests, recordings and benchmarks."""
