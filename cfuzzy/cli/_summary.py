"""A clustering's summary: as plain data for --json, and from that as text."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

import cfuzzy as cf
from cfuzzy._names import terminal_width
from cfuzzy.cli._contrasts import contrasts
from cfuzzy.cli._messages import joined, printable
from cfuzzy.cli._output import left_out
from cfuzzy.cli._selection import Chosen
from cfuzzy.cli._table import Table
from cfuzzy.cluster._validity.stability import STABLE

Summary: TypeAlias = dict[str, Any]

WIDTH = 100
MOST_COLUMNS = 40
INDICES = ("xie_beni", "fuzzy_silhouette", "partition_coefficient", "m")
SCALINGS = {
    "z-score": " (standardised)",
    "range": " (scaled to their ranges)",
    "robust": " (scaled by their quartiles)",
    "rows": " (each row standardised)",
}


def describe(table: Table, chosen: Chosen, fit: cf.Clustering, scale: str | None) -> Summary:
    members = [np.flatnonzero(fit.labels == k) for k in range(fit.n_clusters)]
    sizes = list(map(len, members))
    totals = [fit.memberships[:, k][rows].sum() for k, rows in enumerate(members)]
    by_shape = scale == "rows" or fit.metric == "cosine"
    return {
        "n_rows": table.n_rows,
        "columns": chosen.frame.columns,
        "ignored_columns": chosen.ignored,
        "skipped_lines": [row.line for row in table.skipped],
        "ignored_sheets": list(table.grid.other_sheets),
        "standardized": scale == "z-score",
        "scale": None if scale == "none" else scale,
        "centers": [_center(fit, k, chosen.frame.columns) for k in range(fit.n_clusters)],
        "n_clusters": fit.n_clusters,
        "sizes": sizes,
        "n_unassigned": table.n_rows - sum(sizes),
        "mean_memberships": np.divide(totals, np.maximum(sizes, 1)).tolist(),
        "contrasts": contrasts(chosen.frame, fit, members, by_shape),
        "method": fit.method,
        "m": fit.m,
        "softness": fit.softness,
        "metric": fit.metric,
        "objective": _finite(fit.objective),
        "n_iter": fit.n_iter,
        "converged": fit.converged,
    }


def _center(fit: cf.Clustering, k: int, columns: list[str]) -> list[Any]:
    """A number for each column of numbers, and the shares for each column of categories."""
    values, shares = iter(fit.centers[k].tolist()), fit.category_shares
    return [
        {category: next(values) for category in shares[name]} if name in shares else next(values)
        for name in columns
    ]


def describe_checks(selection: cf.Selection | None, stability: cf.Stability | None) -> Summary:
    summary: Summary = {}
    if selection is not None:
        summary["chosen_by"], summary["sample_size"] = selection.index, selection.sample_size
        summary["has_structure"] = bool(selection.has_structure)
        summary["candidates"] = {
            name: list(map(_finite, values.tolist())) for name, values in selection.table.items()
        }
    if stability is not None:
        summary["stability"] = stability.jaccard.tolist()
    return summary


def _finite(value: float) -> float | None:
    """JSON has no word for the others."""
    return value if np.isfinite(value) else None


def readable(summary: Summary, table: Table) -> str:
    overview = [
        f"{table.source}: {table.n_rows:,} rows{', no header' * (table.header is None)}",
        f"Columns used{SCALINGS.get(summary['scale'], '')}: {joined(summary['columns'])}",
        *left_out(table, summary["ignored_columns"]),
    ]
    method = f"{summary['method']}, " * (summary["method"] != "fcm")
    softness = (
        f"softness {summary['softness']:g}" if summary["softness"] else f"m = {summary['m']:g}"
    )
    state = "converged" if summary["converged"] else "not converged"
    outcome = [
        f"{summary['n_clusters']} clusters, {method}{softness}, objective "
        f"{_figure(summary['objective'])}, {state} at iteration {summary['n_iter']}"
    ]
    if summary["n_unassigned"]:
        outcome.append(f"Rows in no cluster (label -1): {summary['n_unassigned']:,}")
    parts = [overview, _candidates(summary), outcome, _centers(summary), _contrast_lines(summary)]
    parts.append(verdicts(summary))
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)


def verdicts(summary: Summary) -> list[str]:
    """Whether the clusters can be trusted, as far as that was tested."""
    lines = []
    if summary.get("has_structure") is False:
        lines.append("No cluster structure was found: these rows may be a single cloud.")
    elif "candidates" in summary and summary["candidates"]["best"][-1]:
        lines.append("The best number of clusters is the most that were tried: more may be better.")
    if "stability" in summary:
        figures = [f"{k} ({x:.2f})" for k, x in enumerate(summary["stability"]) if x < STABLE]
        if figures:
            lines.append(f"Clusters with a stability below {STABLE}: {', '.join(figures)}.")
        else:
            lines.append(f"Every cluster is stable, at {min(summary['stability']):.2f} or more.")
    return lines


def _candidates(summary: Summary) -> list[str]:
    if "candidates" not in summary:
        return []
    table, index = summary["candidates"], summary["chosen_by"]
    shown = list(dict.fromkeys([index, *INDICES]))
    rows = [["clusters", *shown, ""]]
    for i, c in enumerate(table["n_clusters"]):
        mark = "best" if table["best"][i] else "merged centres" * table["merged"][i]
        rows.append([str(c), *(_figure(table[name][i]) for name in shown), mark])
    sample = f" on a sample of {summary['sample_size']:,} rows" if summary["sample_size"] else ""
    return [f"Compared by {index}{sample}:", *_aligned(rows)]


def _centers(summary: Summary) -> list[str]:
    """A row for each cluster or, if that is too wide, a column."""
    columns = [
        ["cluster", *map(str, range(summary["n_clusters"]))],
        ["rows", *map("{:,}".format, summary["sizes"])],
        ["mean membership", *map("{:.2f}".format, summary["mean_memberships"])],
    ]
    if "stability" in summary:
        columns.append(["stability", *map("{:.2f}".format, summary["stability"])])
    for j, name in enumerate(summary["columns"][:MOST_COLUMNS]):
        columns.append([name, *(_figure(center[j]) for center in summary["centers"])])
    layouts = _aligned(list(zip(*columns, strict=True))), _aligned(columns)
    lines = min(layouts, key=lambda lines: max(len(lines[0]), WIDTH))
    if (n_more := len(summary["columns"]) - MOST_COLUMNS) > 0:
        lines.append(f"--json gives the centres in the other {n_more:,} columns.")
    return lines


def _contrast_lines(summary: Summary) -> list[str]:
    def phrase(trait: dict[str, Any]) -> str:
        column, deviations = trait["column"], trait["deviations"]
        if "category" in trait:
            shares = f"{trait['share']:.0%}, against {trait['overall_share']:.0%}"
            return f"{column} is {trait['category']} ({shares})"
        return f"{'high' if deviations > 0 else 'low'} {column} ({deviations:+.1f})"

    if summary["n_clusters"] == 1:
        return []
    lines = ["What sets each cluster apart, in standard deviations from the mean of all rows:"]
    for k, traits in enumerate(summary["contrasts"]):
        plain = "near the mean in every column" if summary["sizes"][k] else "no rows"
        lines.append(f"{k:>3}: {', '.join(map(phrase, traits)) or plain}")
    return lines


def _figure(value: float | dict[str, float] | None) -> str:
    if isinstance(value, dict):
        commonest = max(value, key=value.__getitem__)
        return f"{commonest:.20} {value[commonest]:.0%}"
    return "-" if value is None else f"{value:.6g}"


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(terminal_width, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            " " * (w - terminal_width(cell)) + cell for cell, w in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
