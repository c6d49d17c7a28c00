from cfuzzy._arrays import Floats

SHAPES: dict[str, int]
NORMS: dict[str, int]
OPERATIONS: dict[str, int]

def evaluate_one(steps: bytes, x: float, y: float = 0) -> float: ...
def evaluate(steps: bytes, x: Floats, y: Floats | None, result: Floats) -> None: ...
