from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from apps.analyses.models import Analysis, State
from apps.files.services import free_bytes
from apps.operations.jobs import UNDONE
from apps.takes.models import Upload

STILL_PLAYING = timedelta(seconds=10)


class Installation(Collector):
    """Read from the database, so any web process gives the same answer."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now, undone = timezone.now(), Analysis.objects.filter(state__in=UNDONE)
        counts = dict(undone.values_list("state").annotate(Count("id")))
        jobs = GaugeMetricFamily("toccata_jobs", "Analyses that aren't done", labels=["state"])
        for state in UNDONE:
            jobs.add_metric([state.value], counts.get(state, 0))
        yield jobs
        oldest = undone.filter(state=State.QUEUED).aggregate(at=Min("queued", default=now))["at"]
        yield GaugeMetricFamily(
            "toccata_longest_wait_seconds", "Of the queued jobs", (now - oldest).total_seconds()
        )
        live = Upload.objects.filter(size=None, take=None, touched__gt=now - STILL_PLAYING)
        yield GaugeMetricFamily("toccata_live_pupils", "Playing live now", live.count())
        yield GaugeMetricFamily("toccata_free_bytes", "On the home's disk", free_bytes())


_registry = CollectorRegistry()
_registry.register(Installation())
ProcessCollector(registry=_registry)
REQUEST_SECONDS = Histogram(
    "toccata_request_seconds", "Pages and API, in this process", ["status"], registry=_registry
)


def exposition() -> bytes:
    return generate_latest(_registry)
