"""The layers and projections of Figures 3 and 4, as tables."""

from collections.abc import Mapping
from dataclasses import replace

from analysis.models.model import TaskSize
from analysis.network.neuron import Cell
from analysis.network.wiring import Competition, Layer, Part, Projection

# A loop's layers are named for it: "task-set cortex" is PFC, and "motor cortex" is premotor.
TASK_SET, MOTOR = LOOPS = "task-set", "motor"

CORTEX = Cell()
STRIATUM = Cell(leak=1, input_rate=0.4, threshold=0.26)
GPE = Cell(leak=1, inhibition=2.5, leak_reversal=0.255, potential_rate=0.1, start=0.26)
GPI = Cell(leak=5, leak_reversal=0.275, potential_rate=0.2, start=0.26)
THALAMUS = Cell(excitation=0.5, leak=0.07, inhibition=1.7, input_rate=0.4)
STN = Cell(leak=1, leak_reversal=0.2, potential_rate=0.045, input_rate=0.17, start=0.25, accommodation=1.2)

STRIATAL_ROWS = 10
STRIATAL_WINNERS = 4
CORTICAL_DRIVE = 0.35

# (mean, standard deviation) of what is added to a unit's potential in each cycle.
USUAL_NOISE = {"cortex": (0.0005, 0.001)}
RAISED_NOISE = {"cortex": (0.0015, 0.01), "go": (0.0015, 0.0015), "no-go": (0.0015, 0.0015)}

EXCITES, INHIBITS = False, True
# fmt: off
WITHIN_A_LOOP = (
    # sender     receiver    pattern    effect    strength in the task-set loop, in the motor loop
    ("cortex",   "go",       "columns", EXCITES,  0.11,   0.2),
    ("cortex",   "no-go",    "columns", EXCITES,  0.47,   0.4),
    ("SNc",      "go",       "full",    EXCITES,  0.35,   0.2),  # D1
    ("SNc",      "no-go",    "full",    INHIBITS, 6.1,    4.9),  # D2
    ("go",       "GPi",      "columns", INHIBITS, 1.2,    0.66),
    ("no-go",    "GPe",      "columns", INHIBITS, 0.049,  0.025),
    ("GPe",      "GPi",      "columns", INHIBITS, 1.3,    1.3),
    ("GPe",      "STN",      "columns", INHIBITS, 0.1,    0.1),
    ("cortex",   "STN",      "columns", EXCITES,  0.33,   0.33),
    ("STN",      "GPi",      "full",    EXCITES,  0.057,  0.015),
    ("STN",      "GPe",      "full",    EXCITES,  0.0005, 0.0005),
    ("GPi",      "thalamus", "columns", INHIBITS, 2.9,    0.6),
    ("cortex",   "thalamus", "columns", EXCITES,  1,      0.25),
    ("thalamus", "cortex",   "columns", EXCITES,  0.8,    0.56),
)
# fmt: on
NO_GO_BIAS = {TASK_SET: 0.35, MOTOR: 0.094}
# The mean and the spread of the weights that learn.
FIRST_WEIGHTS = {TASK_SET: (0.5, 0.15), MOTOR: (0.55, 0.064)}


def one_loop(size: TaskSize, values: Mapping[str, float]) -> list[Part]:
    """Both dimensions of the input reach the motor striatum, and nothing stands between."""
    return [
        Layer("context", size.contexts),
        Layer("stimulus", size.stimuli),
        *_loop(MOTOR, size.actions, values["stn"]),
        Projection("stimulus", "motor cortex", "full", CORTICAL_DRIVE),
        *_plastic("context", MOTOR, 0.6, values["rate"]),
        *_plastic("stimulus", MOTOR, 0.6, values["rate"]),
    ]


def two_loops(size: TaskSize, values: Mapping[str, float]) -> list[Part]:
    """The context gates a PFC stripe, which routes the stimulus through parietal cortex."""
    stripes = int(values["stripes"]) if values["stripes"] < float("inf") else max(size.contexts, 2)
    pfc, one_to_one = "task-set cortex", values["context_pfc"]
    return [
        Layer("context", size.contexts),
        Layer("stimulus", size.stimuli),
        *_loop(TASK_SET, stripes, stn=1),
        Layer("parietal", stripes, size.stimuli, CORTEX),
        _cortical_competition("parietal"),
        Layer("diagonal STN", stripes, cell=replace(STN, accommodation=1.5)),
        *_loop(MOTOR, size.actions, values["stn"]),
        Projection("context", pfc, "full", CORTICAL_DRIVE * (1 - one_to_one), spread=0.01),
        Projection("context", pfc, "columns", CORTICAL_DRIVE * one_to_one),
        *_plastic("context", TASK_SET, 0.27, values["task_set_rate"]),
        Projection("stimulus", "parietal", "rows", 0.3),
        Projection(pfc, "parietal", "columns", 0.3),
        Projection("stimulus", "motor cortex", "full", CORTICAL_DRIVE),
        *_plastic("parietal", MOTOR, 0.4, values["rate"]),
        # The two diagonal projections.
        *_plastic(pfc, MOTOR, 0.8 * values["pfc_striatum"], values["rate"]),
        Projection(pfc, "diagonal STN", "columns", 0.23),
        Projection("diagonal STN", "motor GPi", "full", 0.16 * values["stn"]),
    ]


def _loop(loop: str, columns: int, stn: float) -> list[Part]:
    go, no_go = f"{loop} go", f"{loop} no-go"
    parts: list[Part] = [
        Layer(f"{loop} SNc", 1),
        Layer(go, columns, STRIATAL_ROWS, STRIATUM, feels_dopamine=True),
        Layer(no_go, columns, STRIATAL_ROWS, STRIATUM, NO_GO_BIAS[loop], feels_dopamine=True),
        Competition((go, no_go), STRIATAL_WINNERS, q=0.25, averaged=False),
        Layer(f"{loop} GPe", columns, cell=GPE),
        Layer(f"{loop} GPi", columns, cell=GPI),
        Layer(f"{loop} STN", columns, cell=STN),
        Layer(f"{loop} thalamus", columns, cell=THALAMUS),
        Layer(f"{loop} cortex", columns, cell=CORTEX),
        _cortical_competition(f"{loop} cortex"),
    ]
    for sender, receiver, pattern, inhibits, *strengths in WITHIN_A_LOOP:
        strength = strengths[LOOPS.index(loop)] * (stn if sender == "STN" else 1)
        parts.append(Projection(f"{loop} {sender}", f"{loop} {receiver}", pattern, strength, inhibits))
    return parts


def _cortical_competition(layer: str) -> Competition:
    return Competition((layer,), winners=1, q=0.6, averaged=True)


def _plastic(sender: str, loop: str, strength: float, rate: float) -> list[Part]:
    weight, spread = FIRST_WEIGHTS[loop]
    return [
        Projection(sender, f"{loop} {pathway}", "full", strength, EXCITES, weight, spread, rate)
        for pathway in ("go", "no-go")
    ]
