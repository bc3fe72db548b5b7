"""Split a model's text into answer, thinking and calls. No I/O, and no knowledge of Ollama."""
