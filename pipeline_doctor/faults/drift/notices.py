"""Templates for upstream notices.

A notice reports an event, its possible effect on the data and how to interpret that effect. It never asserts that the
data changed, so it is true with or without its drift and can serve as a decoy. It describes only its own event, so
several notices about one source are consistent.
"""

from collections.abc import Sequence
from random import Random

from pipeline_doctor.faults.drift.feed import Feed
from pipeline_doctor.faults.drift.scopes import DriftScope

WHOLE_FEED_OPENINGS = (
    "The exporter of {feed} was upgraded to a new major version.",
    "All rows of {feed}, including historical rows, now pass through the shared export service.",
    "The extract job for {feed} was rebuilt.",
    "Release note for {feed}: the final delivery step was rewritten.",
)
SENDER_OPENINGS = (
    "The {feed} rows of one {sender} now come from a new connector, which reloaded their full history.",
    "{feed}: one {sender} was migrated to a separate system, and all of its rows were exported again.",
    "For one {sender}, all {feed} rows, including historical rows, are now read directly from the source system.",
)
CUT_OVER_OPENINGS = (
    "{feed} was migrated to a new platform, starting with {late}. Earlier rows are unchanged.",
    "A source system of {feed} was upgraded. The upgrade applies to all {late}.",
    "Cut-over complete for {feed}: {late} come from the replacement system.",
)
SENDER_CUT_OVER_OPENINGS = (
    "Platform migration in {feed}: one {sender} changed systems, starting with its {late}.",
    "A new {feed} exporter is being piloted for one {sender}, and wrote its {late}.",
    "{feed}: one {sender} uses a new integration for its {late}.",
    "The connector for one {sender} in {feed} was replaced. This applies only to its {late}.",
)
GENERIC_CAVEATS = (
    "The position, format, scale and meaning of its fields were not validated against the documentation. Business "
    "activity, currencies and the time zone are unchanged.",
    "The content and format of its fields may differ from the documentation, and the export does not convert them. "
    "Business activity, currencies and the time zone are unchanged.",
)
"""Caveats for drifts that are self-explanatory once found. Many kinds share them, so they identify none."""
CLOSINGS = (
    "The on-call schedule is unchanged.",
    "Files now arrive about an hour earlier.",
    "Delivered files are now retained for 90 days.",
    "The column documentation has not been reviewed since.",
    "Access permissions are unchanged.",
    "Contact the data platform team with questions.",
)


def compose_notice(feed: Feed, random: Random, scope: DriftScope | None, caveats: Sequence[str]) -> str:
    """Return a notice with a random one of `caveats`. It states the cut-over date but never the sender's value."""
    sender, cut_over = (scope.sender, scope.cut_over) if scope else (None, None)
    fields = {"feed": f"`{feed.name}`"}
    openings: Sequence[str] = WHOLE_FEED_OPENINGS
    if sender:
        fields["sender"] = f"`{sender.column}`"
        openings = SENDER_OPENINGS
    if cut_over:
        midnight = " 00:00 UTC" if cut_over.in_utc else ""
        fields["late"] = f"rows with `{cut_over.column}` on or after {cut_over.day}{midnight}"
        openings = SENDER_CUT_OVER_OPENINGS if sender else CUT_OVER_OPENINGS
    closing = [random.choice(CLOSINGS)] if random.random() < 0.5 else []
    return " ".join([random.choice(openings).format(**fields), random.choice(caveats), *closing])
