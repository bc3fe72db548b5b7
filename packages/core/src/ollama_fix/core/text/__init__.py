"""Split text into answer, thinking and candidate calls, and know what is quoted."""
