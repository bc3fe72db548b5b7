"""Limits on input, far above real use. docs/errors.md says what happens past each."""

HELD_CHARACTERS = 16_000_000
"""Text held back while it may still be one call."""

RESPONSE_BYTES = 256_000_000
"""One line, or one whole body, from the server."""

NESTING_DEPTH = 64
"""Levels of brackets in arguments, and of subschemas in a schema."""

SCHEMA_NODES = 20_000
"""Subschemas in one tool, with its references inlined."""

RECURSIVE_EXPANSIONS = 2
"""Times that a recursive reference is spelled out for the model."""

VALIDATION_SECONDS = 0.1
"""CPU time to check one call. It is spent on the caller's event loop, so it is short."""

PATTERN_SECONDS = 0.02
"""Time for one `pattern` on one value. A sound pattern gets through a megabyte in less."""

ATTEMPTS = 10
"""Generations started for one reply, for all reasons together."""
