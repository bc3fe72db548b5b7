"""Requests, events, the report, errors and settings. Every other layer builds on these."""
