"""What the proxy counts, for Prometheus and for the summary of `ollama-fix run`."""

from prometheus_client import CollectorRegistry, Counter, Histogram

from ollama_fix.core import Report

_SECONDS = (0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600)


class Metrics:
    """No label comes from a client, so none can make the series multiply."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"ollama_fix_{name}", meaning, labels, registry=registry)

        self._requests = counter("requests", "Requests, by route and status.", "route", "status")
        self._fixes = counter("fixes", "Findings in replies, by kind.", "kind")
        self._loads = counter("loads", "Model loads seen while answering.")
        self._errors = counter("errors", "Named errors, by code.", "code")
        self._prompt = counter("prompt_tokens", "Tokens of prompts, where the cache is reported.")
        self._cached = counter("cached_tokens", "Those of them that were not read again.")
        self._seconds = Histogram(
            "ollama_fix_request_seconds",
            "Time to answer.",
            ["route"],
            registry=registry,
            buckets=_SECONDS,
        )

    def record(
        self, route: str, status: int, seconds: float, report: Report | None, error: str
    ) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
        if error:
            self._errors.labels(error).inc()
        if report:
            self._loads.inc(report.loads)
            for finding in report.findings:
                self._fixes.labels(finding.kind.value).inc()

    def record_prompt(self, tokens: int, cached: int) -> None:
        self._prompt.inc(tokens)
        self._cached.inc(cached)

    def total(self, name: str) -> int:
        return sum(self.totals(name).values())

    def totals(self, name: str) -> dict[str, int]:
        """One counter's values, by its first label."""
        totals: dict[str, int] = {}
        for family in self.registry.collect():
            for sample in family.samples:
                if sample.name == f"ollama_fix_{name}_total":
                    label = next(iter(sample.labels.values()), "")
                    totals[label] = totals.get(label, 0) + int(sample.value)
        return totals
