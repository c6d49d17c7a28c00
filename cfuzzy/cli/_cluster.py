"""cfuzzy cluster"""

import json
import warnings
from argparse import Namespace

import cfuzzy as cf
from cfuzzy.cli import _destinations, _output, _summary
from cfuzzy.cli._messages import tell
from cfuzzy.cli._progress import progress_bar
from cfuzzy.cli._selection import Chosen, choose_columns
from cfuzzy.cli._table import Table


def run(options: Namespace) -> None:
    _output.check_table_name(options.output)
    if options.save == "-":
        raise ValueError("--save needs the name of a file, such as model.json.")
    destinations = [options.output, options.plot, options.save, "-" * options.json]
    _destinations.check_destinations(destinations, [options.file])
    if options.plot:
        from cfuzzy.cli import _picture

        picture_format = _picture.format_of(options.plot)

    files, stability = {}, None
    n_steps = 2 + options.stability + bool(options.output) + bool(options.plot)
    with progress_bar("reading", n_steps) as step:
        table = Table(options)
        chosen = choose_columns(table, options)
        step("clustering")
        fit, selection = _fit(chosen, options)
        if options.stability:
            step("resampling")
            stability = cf.stability(
                chosen.frame, fit, random_state=options.seed, n_threads=options.threads
            )
        if options.output:
            step("writing")
            results = {column.name: column for column in fit.to_frame()}
            files[options.output] = _output.table_bytes(table, results, options.output)
        if options.plot:
            step("drawing")
            files[options.plot] = _picture.draw(chosen.frame, fit, selection, picture_format)
    if options.save:
        fit.save(options.save)

    summary = _summary.describe(table, chosen, fit, options.scale)
    summary |= _summary.describe_checks(selection, stability)
    if stdout_is_taken := any(map(_destinations.is_stdout, [*files, options.save])):
        for sentence in _output.left_out(table, chosen.ignored) + _summary.verdicts(summary):
            tell("note", sentence)
    for path, data in files.items():
        _destinations.write(path, data)
    if not stdout_is_taken:
        print(json.dumps(summary, indent=2) if options.json else _summary.readable(summary, table))


def _fit(chosen: Chosen, options: Namespace) -> tuple[cf.Clustering, cf.Selection | None]:
    X = chosen.frame
    settings = {
        "m": options.m,
        "softness": options.softness,
        "method": options.method,
        "metric": options.metric,
        "scale": None if options.scale == "none" else options.scale,
        "categorical": chosen.categorical or None,
        "missing": "ignore" if chosen.has_gaps else "raise",
        "noise": options.noise,
        "max_iter": options.max_iter,
        "random_state": options.seed,
        "n_threads": options.threads,
    }
    with warnings.catch_warnings():  # Their advice is for callers of the library.
        warnings.simplefilter("ignore", cf.ConvergenceWarning)
        warnings.simplefilter("ignore", cf.MergedCentersWarning)
        if len(options.clusters) == 1:
            fit, selection = cf.fcm(X, options.clusters[0], **settings), None
        else:
            selection = cf.select_clusters(X, options.clusters, **settings)
            fit = selection.best
    if not fit.converged:
        tell("warning", f"The fit had not converged at iteration {fit.n_iter}. Raise --max-iter.")
    if fit.n_merged:
        flags = {"-m auto": options.m, "--softness auto": options.softness}
        given = [advice for advice, value in flags.items() if value != "auto"]
        merged = f"{fit.n_merged} of the {fit.n_clusters} centres have merged or own no rows"
        tell("warning", f"{merged}. Try {' or '.join([*given, 'fewer clusters'])}.")
    return fit, selection
