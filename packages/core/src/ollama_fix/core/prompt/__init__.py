"""Fit the history and the tools to the template, and build the request's body."""
