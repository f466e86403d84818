"""Render the pipeline as a layered graph, colored by stage status."""

from collections.abc import Iterable, Mapping

from htpy import Element, Node, button, datalist, div, i, option, span
from htpy import input as input_field

from pipeline_doctor.demo.address import format_query
from pipeline_doctor.demo.graph_layout import NODE_HEIGHT, Point, compute_layout
from pipeline_doctor.demo.history import EpisodeHistory
from pipeline_doctor.demo.views.components import (
    ENLARGE_BUTTON,
    format_count,
    g,
    path,
    rect,
    render_card,
    render_tool,
    svg,
    text,
    title,
    truncate_text,
)
from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.schemas import Observation

NODE_PADDING = 38
CHARACTER_WIDTH = 7.3
MIN_LABEL_LENGTH = 11
MAX_LABEL_LENGTH = 28
STATUS_ICONS = {"passing": "✓", "repaired": "✓", "failing": "✕", "faulty": "✕", "differs": "≠"}

type TableInputs = dict[str, list[str]]


def list_table_names(observation: Observation) -> list[str]:
    """Return the sources, then the stages in execution order, then the tables inside a database stage."""
    stage_ids = [stage.stage_id for stage in observation.pipeline_stages]
    sources = [name for stage in observation.pipeline_stages for name in stage.inputs if name not in stage_ids]
    return list(dict.fromkeys([*sources, *stage_ids, *observation.tables, *observation.outputs]))


def _map_table_inputs(observation: Observation) -> TableInputs:
    stages = observation.pipeline_stages
    stage_inputs = {stage.stage_id: stage.inputs for stage in stages}
    sources: dict[str, list[str]] = {name: [] for stage in stages for name in stage.inputs if name not in stage_inputs}
    latest_stages = {stage.table: [stage.stage_id] for stage in stages if stage.table}
    database_stages = [stage.stage_id for stage in stages[-1:] if get_engine(stage.engine).returns_database]
    inputs = sources | stage_inputs
    for name in list_table_names(observation):
        inputs.setdefault(name, latest_stages.get(name, database_stages))
    return inputs


def choose_default_table(observation: Observation) -> str:
    """Return the first failing stage, or else the first stage that the ticket names, or else the first stage."""
    statuses = observation.stage_statuses
    failing_ids = [stage_id for stage_id, status in statuses.items() if status == "FAILING"]
    ticket_ids = [name for name in observation.ticket.split("`")[1::2] if name in statuses]
    return [*failing_ids, *ticket_ids, *statuses, *list_table_names(observation)][0]


def _find_lineage(inputs: TableInputs, name: str) -> set[str]:
    """Return `name` and the tables upstream and downstream of it. `inputs` is in execution order."""
    upstream = {name}
    downstream = {name}
    for table_name in reversed(inputs):
        if table_name in upstream:
            upstream.update(inputs[table_name])
    for table_name, parents in inputs.items():
        if downstream.intersection(parents):
            downstream.add(table_name)
    return upstream | downstream


def _format_edge_path(splines: Iterable[list[Point]]) -> str:
    return "".join(
        f"M{start[0]} {start[1]}C{' '.join(f'{x} {y}' for x, y in points)}m-5 -3l5 3l-5 3" for start, *points in splines
    )


def _get_node_width(name: str) -> float:
    return round(NODE_PADDING + CHARACTER_WIDTH * min(max(len(name), MIN_LABEL_LENGTH), MAX_LABEL_LENGTH))


def _render_node(
    history: EpisodeHistory, name: str, center: Point, *, status: str, has_inputs: bool, is_selected: bool
) -> Element:
    observation = history.observation
    engine = next((stage.engine for stage in observation.pipeline_stages if stage.stage_id == name), None)
    summary = observation.tables.get(name)
    is_published = name in observation.outputs
    is_absent = is_published and not (engine or summary or history.is_replay)
    subtitle = engine or ("not built yet" if is_absent else "table" if has_inputs or is_published else "source")
    if summary:
        subtitle += f" · {format_count(summary.row_count, 'row')}"
    description = ", ".join([name, status, *(["published"] if is_published else [])])
    width = _get_node_width(name)
    x, y = center
    return g(
        class_=["node", status, {"selected": is_selected, "absent": is_absent}],
        transform=f"translate({x - width / 2:.1f} {y - NODE_HEIGHT / 2:.1f})",
        data_pick=name,
        data_query=format_query(table=name),
        data_x=str(x),
        data_y=str(y),
        tabindex=0,
        role="button",
        aria_label=description,
    )[
        title[description],
        is_published and rect(".published-outline", x=3, y=3, width=str(width), height=NODE_HEIGHT, rx=7),
        rect(width=str(width), height=NODE_HEIGHT, rx=7),
        text(".name", x=10, y=18)[truncate_text(name, MAX_LABEL_LENGTH)],
        text(".subtitle", x=10, y=33)[subtitle],
        text(".mark", x=str(width - 18), y=18)[STATUS_ICONS.get(status)],
    ]


def _render_tools(names: Iterable[str], selected_table: str | None, has_focus: bool) -> Node:
    return div(".graph-tools")[
        input_field(type="search", list="table-names", placeholder="Find a table", aria_label="Find a table"),
        datalist("#table-names")[[option(value=name) for name in names]],
        render_tool("Show all", focus="")
        if has_focus
        else render_tool("Lineage", is_disabled=not selected_table, focus=selected_table),
        button(".tool.fit")["Fit"],
        button(".tool.zoom-out", aria_label="Zoom out")["-"],
        button(".tool.zoom-in", aria_label="Zoom in")["+"],
        ENLARGE_BUTTON,
    ]


def render_graph(
    history: EpisodeHistory,
    selected_table: str | None = None,
    focused_table: str | None = None,
    statuses: Mapping[str, str] | None = None,
) -> Element:
    """Render every table, or the lineage of `focused_table` if that contains `selected_table`.

    `statuses` overrides the observed statuses. Tables that no stage reads or produces are listed apart, as evidence.
    """
    observation = history.observation
    statuses = {name: status.lower() for name, status in observation.stage_statuses.items()} | dict(statuses or {})
    inputs = _map_table_inputs(observation)
    connected_names = {*observation.outputs, *statuses, *(name for parents in inputs.values() for name in parents)}
    evidence_names = [name for name, parents in inputs.items() if not parents and name not in connected_names]
    names = [name for name in inputs if name not in evidence_names]
    lineage = _find_lineage(inputs, focused_table) if focused_table in names and focused_table else set()
    has_focus = bool(lineage) and (selected_table in lineage or selected_table not in names)
    indices = {name: index for index, name in enumerate(name for name in names if not has_focus or name in lineage)}
    edges = tuple(
        (indices[parent], index) for name, index in indices.items() for parent in inputs[name] if parent in indices
    )
    layout = compute_layout(tuple(map(_get_node_width, indices)), edges)
    selected_index = indices.get(selected_table or "")
    selected_splines = [spline for edge, spline in zip(edges, layout.splines, strict=True) if selected_index in edge]
    diagram = svg(".graph", data_width=f"{layout.width:.0f}", data_height=f"{layout.height:.0f}")[
        path(".edges", d=_format_edge_path(layout.splines)),
        path(".edges.adjacent", d=_format_edge_path(selected_splines)),
        [
            _render_node(
                history,
                name,
                center,
                status=statuses.get(name, "source"),
                has_inputs=bool(inputs[name]),
                is_selected=name == selected_table,
            )
            for name, center in zip(indices, layout.centers, strict=True)
        ],
    ]
    evidence = [
        button(data_query=format_query(table=name), title=name, class_={"selected": name == selected_table})[name]
        for name in evidence_names
    ]
    legend_labels = ("source", *sorted(set(statuses.values())), "published")
    legend = span(".legend")[[span[i(class_=label), label] for label in legend_labels]]
    return render_card(
        ["Pipeline", legend],
        div(".graph-body")[diagram, div(".evidence")[div(".eyebrow")["Evidence"], evidence] if evidence else None],
        aside=_render_tools(inputs, selected_table if selected_table in names else None, has_focus),
        css_class="graph-card",
    )
