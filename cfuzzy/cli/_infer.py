"""cfuzzy infer"""

from argparse import Namespace

import numpy as np

import cfuzzy as cf
from cfuzzy.cli import _columns, _output
from cfuzzy.cli._messages import in_terms_of_options, joined, tell
from cfuzzy.cli._progress import progress_bar
from cfuzzy.cli._table import Table, read_table


def run(options: Namespace) -> None:
    _output.check_table_name(options.output)
    _output.check_destinations([options.output], [options.file, options.system])
    with in_terms_of_options():
        system = cf.read_fis(options.system, encoding=options.system_encoding)
    if options.clip:
        system = system.replace(clip=True)
    with progress_bar("reading", 3) as step:
        table = read_table(options)
        columns = _input_columns(table, [variable.name for variable in system.inputs], options)
        X = table.numbers(columns, options.allow_missing)
        step("inferring")
        with in_terms_of_options():
            outputs = system.evaluate(X, options.resolution, n_threads=options.threads)
        outputs[np.isnan(X).any(1)] = np.nan
        step("writing")
        results = {variable.name: outputs[:, k] for k, variable in enumerate(system.outputs)}
        data = _output.table_bytes(table, results, options.output)
    if table.skipped:
        tell("note", f"Skipped {joined(table.skipped_lines())}.")
    _output.write(options.output, data)


def _input_columns(table: Table, names: list[str], options: Namespace) -> list[int]:
    if options.columns:
        columns, given = _columns.select(table, options.columns), "--columns gives {} columns"
    elif table.header is None:
        columns, given = table.numeric_columns(), "the table has no header and {} numeric columns"
    else:
        return [_named(table, name, names) for name in names]
    if len(columns) != len(names):
        raise ValueError(
            f"The system has {len(names)} inputs ({joined(names)}), but "
            f"{given.format(len(columns))}. Give --columns one for each input, in order."
        )
    return columns


def _named(table: Table, name: str, names: list[str]) -> int:
    if (j := _columns.by_name(table, name)) is None:
        advice = f"Rename one, or give --columns the columns for {joined(names)}, in that order."
        raise _columns.no_such_column(table, name, advice)
    return j
