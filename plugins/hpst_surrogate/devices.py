"""Choose where to train."""

import torch

from hpst_desktop.plugin import InputError


def choose_device(wanted: str, *, double_precision: bool = False) -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    available["mps"] &= not double_precision  # Apple's GPUs have none
    if wanted == "auto":
        return torch.device(next(name for name, present in available.items() if present))
    if not available[wanted]:
        raise InputError(f"--device {wanted}: PyTorch {torch.__version__} finds no such device here")
    return torch.device(wanted)
