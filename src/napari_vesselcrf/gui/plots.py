"""The panel's small charts."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure

from napari_vesselcrf.anatomy.calibre.calipers import Calibre
from napari_vesselcrf.anatomy.lines import Line, length, midpoint
from napari_vesselcrf.anatomy.measurements import Measurements
from napari_vesselcrf.core.arrays import Mask, Rgb, sample, window_around
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.io.pixels import green_plane
from napari_vesselcrf.model.estimators import Estimators

MASK_COLOUR = "#00b8d4"


class Chart(FigureCanvasQTAgg):
    """Dark on white, so that it reads in either napari theme."""

    def __init__(self, height: int, boxes: list[tuple[float, float, float, float]]) -> None:
        super().__init__(Figure(figsize=(3, height / 100)))
        self.setFixedHeight(height)
        self.panes: list[Axes] = [self.figure.add_axes(box) for box in boxes]
        for axes in self.panes:
            axes.tick_params(labelsize=7, length=2, pad=1)
            axes.locator_params(nbins=4)

    def wipe(self) -> None:
        """Many times quicker than clearing the axes."""
        for axes in self.panes:
            for artist in (*axes.lines, *axes.collections, *axes.images):
                artist.remove()
            axes.relim()
        self.draw_idle()


class CrossSection(Chart):
    """An enlarged green view, and the profile along a line with the mask's extent on it."""

    def __init__(self) -> None:
        super().__init__(135, [(0, 0, 0.36, 1), (0.46, 0.14, 0.52, 0.72)])
        self.panes[0].set_axis_off()
        self.panes[1].set_title("Green along the line (px); mask shaded", size=7, pad=3)

    def show_line(self, image: Rgb, vessels: Mask, line: Line) -> None:
        """Draw the line's surroundings and its profile."""
        self.wipe()
        view, plot = self.panes
        reach, ends = np.full(2, length(line) + 4), np.array(line)
        window = window_around(midpoint(line) - reach, midpoint(line) + reach, vessels.shape)
        green, mask = green_plane(image, window), vessels[window].astype(np.float32)
        ends -= [part.start for part in window]
        view.imshow(green, cmap="gray", interpolation="bilinear")
        if 0 < mask.mean() < 1:
            view.contour(mask, [0.5], colors=MASK_COLOUR, linewidths=0.6)
        view.plot(ends[:, 1], ends[:, 0], color="yellow", linewidth=0.8)
        view.set(xlim=(0, mask.shape[1] - 1), ylim=(mask.shape[0] - 1, 0))
        distances, points = (
            np.linspace(0, length(line), 200),
            np.linspace(ends[0], ends[1], 200)[None],
        )
        levels = sample(green, points)[0]
        low, high = levels.min() - 1, levels.max() + 1
        plot.plot(distances, levels, color="darkgreen", linewidth=1)
        plot.fill_between(
            distances, low, high, sample(mask, points)[0] > 0.5, color=MASK_COLOUR, alpha=0.3, lw=0
        )
        plot.set(xlim=(0, length(line)), ylim=(low, high))


class CalibreProfile(Chart):
    """A vessel's cross-profile, the fit to it, and its edges."""

    def __init__(self) -> None:
        super().__init__(80, [(0.1, 0.18, 0.88, 0.61)])

    def show_calibre(self, calibre: Calibre, title: str = "") -> None:
        """Draw one measurement."""
        self.wipe()
        (plot,) = self.panes
        plot.plot(calibre.positions, calibre.profile, ".", color="darkgreen", markersize=2)
        plot.plot(calibre.positions, calibre.fitted, color="black", linewidth=0.8)
        for edge in (-calibre.width / 2, calibre.width / 2):
            plot.axvline(edge, color=MASK_COLOUR)
        title = title or f"{calibre.width:.1f} px wide; drawn {calibre.drawn_length:.1f} px"
        plot.set_title(title, size=8, pad=3)
        plot.autoscale_view()


class FittedLines(Chart):
    """Each estimator with the points behind it, and this photograph on it."""

    def __init__(self) -> None:
        super().__init__(150, [(0.09, 0.22, 0.39, 0.75), (0.58, 0.22, 0.4, 0.75)])
        for axes, label in zip(self.panes, ("Disc diameter (px)", "Calibre (px)"), strict=True):
            axes.set_xlabel(label, size=7, labelpad=1)

    def show_fits(self, estimators: Estimators, measured: Measurements, used: Parameters) -> None:
        """Draw the lines, and mark the parameters in use."""
        self.wipe()
        for index, (name, line) in enumerate(estimators.lines.items()):
            axes, colour = self.panes[line.measurement == "calibre"], f"C{index}"
            here, (x, y) = getattr(measured, line.measurement), np.array(line.points).T
            span = [min(here, x.min()), max(here, x.max())]
            axes.plot(x, y, ".", color=colour, markersize=2)
            label = Parameters.model_fields[name].title
            axes.plot(span, [line(end) for end in span], color=colour, linewidth=1, label=label)
            axes.plot([here], [getattr(used, name)], "o", color=colour, markeredgecolor="black")
        for axes in self.panes:
            axes.autoscale_view()
            axes.legend(
                fontsize=7, frameon=False, loc="upper left", labelspacing=0.1, handlelength=1
            )
