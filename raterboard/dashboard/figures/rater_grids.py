"""Heat maps of raters by item, and of a rubric's criteria."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from raterboard.dashboard.figures import style

FLAG = "●"
_NUMBERED_UP_TO = 12  # columns
_STRENGTH = [[0, style.NEUTRAL], [1, "#00875F"]]


def raters_by_item(cells: pd.DataFrame) -> go.Figure:
    """From `rater_items.grid`. A point's `x` and `y` are the places of its item and its rater."""
    names, items = cells["rater"].unique(), cells["item"].unique()
    shape = len(names), len(items)
    same_scale = cells["scale"].nunique() == 1
    colour = cells["leniency"] if same_scale else 100 * cells["leniency"] / cells["scale"]
    reach = float(np.nan_to_num(colour.abs().max())) or 1.0
    figures = cells["leniency"].map("{:+z.2f}".format, na_action="ignore").fillna("").astype("str")
    flags = cells["flags"].fillna("").astype("str")
    text = (flags != "").map({True: FLAG, False: ""})
    if len(items) <= _NUMBERED_UP_TO:
        text = (figures + " " + text).str.strip()
    figure = _grid(
        colour.to_numpy(float).reshape(shape),
        text.to_numpy(object).reshape(shape),
        pd.Index(names),
        pd.Index(items),
        "← severe · Leniency (" + ("points" if same_scale else "% of the scale") + ") · lenient →",
    )
    figure.update_traces(colorscale=style.LENIENCY_SCALE, zmin=-reach, zmax=reach, hoverinfo="skip")

    about = (figures + " points").where(figures != "", "No estimate")
    about = about.where(cells["flags"].notna(), "Not marked")
    about += ("<br>Flagged: " + flags).where(flags != "", "")
    who = zip(style.literal(cells["rater"]), style.literal(cells["item"]), about, strict=True)
    row, column = np.divmod(np.arange(len(cells)), len(items))
    # A heat map's cells cannot be clicked, so an unseen point lies on each.
    figure.add_scatter(
        x=column,
        y=row,
        mode="markers",
        marker={"opacity": 0, "color": style.FAINT},
        hovertext=[f"Rater {rater}, item {item}<br>{found}" for rater, item, found in who],
        hoverinfo="text",
        showlegend=False,
    )
    figure.update_layout(hovermode="closest", hoverdistance=-1)
    return figure.update_xaxes(title="Item").update_yaxes(title="Rater")


def correlations(matrix: pd.DataFrame) -> go.Figure:
    others = matrix.mask(np.eye(len(matrix), dtype=bool))
    figure = _table(others, "{:z.2f}", "Correlation (1 = the same)", "%{z:.2f}")
    scale = [[0, "#B8558C"], [0.5, style.NEUTRAL], _STRENGTH[1]]
    return figure.update_traces(colorscale=scale, zmin=-1, zmax=1)


def points_used(shares: pd.DataFrame) -> go.Figure:
    figure = _table(shares, "{:.0f}%", "Share of a criterion's marks (%)", "%{z:.1f}%")
    return figure.update_traces(colorscale=_STRENGTH, zmin=0).update_xaxes(title="Score")


def _table(table: pd.DataFrame, form: str, title: str, value: str) -> go.Figure:
    text = table.map(form.format, na_action="ignore").fillna("").to_numpy(object)
    shown = text if table.shape[1] <= _NUMBERED_UP_TO else None
    figure = _grid(table.to_numpy(float), shown, table.index, table.columns, title)
    return figure.update_traces(hovertemplate=f"%{{y}}, %{{x}}: {value}<extra></extra>")


def _grid(
    values: np.ndarray, text: np.ndarray | None, rows: pd.Index, columns: pd.Index, title: str
) -> go.Figure:
    bar = {"orientation": "h", "thickness": 10, "y": 0, "yanchor": "top", "lenmode": "pixels"}
    heat = go.Heatmap(
        z=values,
        text=text,
        texttemplate=None if text is None else "%{text}",
        xgap=1,
        ygap=1,
        hoverongaps=False,
        colorbar=bar | {"len": 260, "title": {"text": title, "side": "bottom", "font_size": 12}},
    )
    figure, fixed = go.Figure(heat), {"showgrid": False, "fixedrange": True, "automargin": True}
    across, down = [-0.5, len(columns) - 0.5], [len(rows) - 0.5, -0.5]
    figure.update_xaxes(side="top", range=across, **fixed, **style.ticks(columns))
    figure.update_yaxes(range=down, **fixed, **style.ticks(rows))
    if len(columns) > _NUMBERED_UP_TO:
        figure.update_xaxes(tickfont_size=10)
    longest = max(map(len, style.labels(columns)))
    slanted = 5 * longest if longest * len(columns) > 60 else 0
    return style.finished(figure, 170 + slanted + max(17 * len(rows), min(36 * len(rows), 320)))
