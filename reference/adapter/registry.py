"""What the reference declares, and where its ops are."""

import importlib

from mediaconform.specs.capabilities import NEEDS

from .request import Op

CAPABILITIES = list(NEEDS)

# A module is imported only when no earlier one has the op, to keep start-up short.
_OP_MODULES = ["core_ops", "recovery_ops", "binary_ops", "assets_ops", "governed_ops", "run_files_ops"]


def find_op(name: str) -> Op:
    for module in _OP_MODULES:
        ops: dict[str, Op] = importlib.import_module(f".{module}", __package__).OPS
        if name in ops:
            return ops[name]
    raise LookupError(f'unknown op "{name}"')
