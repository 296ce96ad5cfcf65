"""The block that forward.py solves, and what its peers share. They run in environments of their own."""

import json
import signal
import sys
import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

# In mm and kPa. Depth is the last axis. The base is bonded, and the probe slides.
SIDE, PROBE, TRAVEL = 40.0, (24.0, 12.0), 2.0
MODULUS, LESION_MODULUS, LESION = 10.0, 40.0, ((10.0, 16.0, 10.0), (22.0, 28.0, 22.0))
# On the residual, against the first one. A Newton step's own system is solved only as far as STEP_TOLERANCE.
TOLERANCE, STEP_TOLERANCE = 1e-8, 1e-2
# A peer's exit status.
NOT_CONVERGED = 3


@dataclass
class Case:
    cells: int
    law: str
    poisson: float

    @property
    def bulk_over_shear(self) -> float:
        return 2 * (1 + self.poisson) / (3 * (1 - 2 * self.poisson))

    def shear_moduli(self, centers: Points) -> Points:
        inside = np.all((centers > LESION[0]) & (centers < LESION[1]), axis=1)
        return np.where(inside, LESION_MODULUS, MODULUS) / (2 * (1 + self.poisson))


def on_base(points: Points) -> NDArray[np.bool_]:
    return np.asarray(points[:, 2] > SIDE - 1e-6)


def under_probe(points: Points) -> NDArray[np.bool_]:
    within = np.abs(points[:, :2] - SIDE / 2) < np.array(PROBE) / 2 + 1e-6
    return np.asarray(within.all(axis=1) & (points[:, 2] < 1e-6))


@dataclass
class Request:
    """What a peer is asked, as JSON in its one argument."""

    case: Case
    solver: str
    seconds: float
    out: str

    @staticmethod
    def read() -> "Request":
        given = json.loads(sys.argv[1])
        return Request(**given | {"case": Case(**given["case"])})

    def start_clock(self) -> float:
        """The alarm ends the process when its time is up."""
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, self.seconds)
        return time.perf_counter()

    @staticmethod
    def stop_clock(start: float) -> float:
        signal.setitimer(signal.ITIMER_REAL, 0)
        return time.perf_counter() - start

    def answer(self, seconds: float, force: float, points: Points, displacement: Points) -> None:
        """`force` is in kPa mm², and is saved in N."""
        np.savez(self.out, seconds=seconds, force=force / 1000, points=points, displacement=displacement)
