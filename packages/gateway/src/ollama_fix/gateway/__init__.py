"""HTTP APIs in terms of the core, free of any framework and of I/O."""

from ollama_fix.gateway.route import Gateway, Route, TextRoute
from ollama_fix.gateway.table import route_for, route_for_errors

__all__ = ["Gateway", "Route", "TextRoute", "route_for", "route_for_errors"]
