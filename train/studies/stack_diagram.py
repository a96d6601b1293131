"""Our counterpart of the paper's Figure 1: the stack, drawn from its recipe."""

from matplotlib.figure import Figure

from grbz_infer.outputs.plots.canvas import BLUE, ORANGE
from train.stack.networks import Recipe


def figure_1(recipe: Recipe) -> Figure:
    """Boxes for the steps from a burst's inputs to its p(z), and arrows for what passes."""
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    axes = figure.add_subplot(xlim=(0, 110), ylim=(0, 42))
    axes.set_axis_off()
    places: dict[str, tuple[float, float, float]] = {}

    def box(
        name: str, x: float, y: float, size: tuple[float, float], text: str, color: str
    ) -> None:
        width, height = size
        places[name] = (x - width / 2, x + width / 2, y)
        left, right, low, high = x - width / 2, x + width / 2, y - height / 2, y + height / 2
        axes.fill([left, right, right, left], [low, low, high, high], fc=(color, 0.12), ec=color)
        axes.text(x, y, text, ha="center", va="center", fontsize=9)

    def arrows(start: str, *ends: str) -> None:
        for end in ends:
            tip, tail = (places[end][0], places[end][2]), places[start][1:]
            axes.annotate("", tip, tail, arrowprops={"arrowstyle": "-|>", "color": "0.3"})

    text = "T90, spectra,\nfluence, peak flux:\nstandardised, with\na flag for each\nthat is given"
    box("inputs", 8.5, 21, (15, 15), text, "black")
    box("outputs", 43, 21, (8, 8), "Stacked\noutputs", "black")
    for member in range(recipe.members):
        y = 21 + 36 / recipe.members * ((recipe.members - 1) / 2 - member)
        text = f"Network {member + 1}\n2 x {recipe.width} ReLU units"
        box("network", 28, y, (14, 28 / recipe.members), text, BLUE)
        arrows("inputs", "network")
        arrows("network", "outputs")
    box("line", 60, 33, (16, 8), "Straight line through\ntheir mean: the trend", ORANGE)
    box("correction", 60, 21, (16, 8), "Random forest:\na correction to it", ORANGE)
    box("width", 60, 9, (16, 8), "Random forest:\nthe typical miss", ORANGE)
    box("location", 79, 27, (10, 6), "Location", "black")
    box("scale", 79, 9, (10, 6), "Scale", "black")
    text = "$p(z)$: a logistic\ndistribution in the\nlog-odds of the\ntraining redshifts"
    box("answer", 99, 21, (18, 15), text, "black")
    arrows("outputs", "line", "correction", "width")
    for start, end in (("line", "location"), ("correction", "location"), ("width", "scale")):
        arrows(start, end)
    for start in ("location", "scale"):
        arrows(start, "answer")
    note = f"Fitted to the networks' outputs\nout of fold ({recipe.inner_folds} inner folds)"
    axes.text(60, 39.5, note, ha="center", va="center", fontsize=9, style="italic")
    return figure
