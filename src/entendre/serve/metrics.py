"""What Prometheus can read. No label ever holds anything that a client said or sent."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("entendre_requests", "HTTP requests answered", ["route", "status"], registry=registry)
        self.seconds = Histogram("entendre_request_seconds", "Time to answer", ["route"], registry=registry)
        self.audio_seconds = Counter("entendre_audio_seconds", "Audio taken in", registry=registry)
        self.in_flight = Gauge("entendre_in_flight", "Places taken in the queue", ["kind"], registry=registry)
