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

VALIDATION_SECONDS = 2.0
"""Time to check one call against its schema, patterns included."""

ATTEMPTS = 10
"""Chat requests sent for one reply, for all reasons together."""
