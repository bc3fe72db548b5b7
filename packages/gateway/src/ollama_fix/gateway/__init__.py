"""HTTP APIs in terms of the core, free of any framework and of I/O."""

from ollama_fix.gateway.route import Gateway, Route
from ollama_fix.gateway.table import listing_for, route_for, route_for_errors
from ollama_fix.gateway.text_route import TextRoute

__all__ = ["Gateway", "Route", "TextRoute", "listing_for", "route_for", "route_for_errors"]
