"""Operations on degrees: t-norms, their conorms, and hedges."""

HEDGES = {"somewhat": 0.5, "very": 2.0, "extremely": 3.0}  # the power that each applies
