from typing import Any

from numpy.typing import NDArray

LINE_MULTIPLE: int

def relax(field: Any) -> float: ...
def write_costs(field: Any, costs: NDArray[Any], lines: NDArray[Any] | None = None) -> None: ...
