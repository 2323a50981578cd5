"""Step 2: the disc diameter and the vessel calibre, and the parameters that they give."""

from functools import partial
from statistics import fmean

from magicgui.widgets import Container, FloatSpinBox
from qtpy.QtWidgets import QCheckBox

from napari_vesselcrf.anatomy.calibre.calipers import Calibre, measure_calibre
from napari_vesselcrf.anatomy.lines import length
from napari_vesselcrf.anatomy.measurements import Measurements
from napari_vesselcrf.anatomy.proposal import propose
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.gui.overlays import fovea, lines
from napari_vesselcrf.gui.plots import CalibreProfile, FittedLines
from napari_vesselcrf.gui.steps.step import Bench, Step
from napari_vesselcrf.gui.widgets import Fold, Lazy, column, row, sentence
from napari_vesselcrf.pipeline import estimate

SOURCES = {"given": "kept"}


class MeasureStep(Step):
    """Check, draw or move the lines."""

    TITLE = "2  Measure"
    LAYERS = (lines.ROLE, fovea.ROLE)

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._lines = lines.MeasurementLines(self.session, self.canvas, bench.pen)
        self._fovea, self._eye = fovea.FoveaMark(self.session, self.canvas), sentence()
        self._disc, self._calibre, self._estimates = sentence(), sentence(), sentence()
        self._accept = bench.button("Accept lines", self._accept_lines)
        self._snap = bench.button(
            "Snap to edges", self._toggle_snap, "Fit the calibre lines to the vessel"
        )
        self._profile = Lazy(CalibreProfile)
        keep = QCheckBox("Keep for the next photograph (same camera)")
        keep.toggled.connect(lambda on: setattr(self.session, "keep_measurements", on))
        self._override = QCheckBox("Set the parameters by hand")
        self._override.clicked.connect(bench.guarded(self._set_overrides))
        self._boxes = Container(
            widgets=[
                FloatSpinBox(
                    name=name,
                    label=field.title,
                    tooltip=field.description,
                    min=0.5,
                    max=999,
                    step=0.1,
                )
                for name, field in Parameters.model_fields.items()
            ]
        )
        self._boxes.margins = (0, 0, 0, 0)
        self._boxes.changed.connect(bench.guarded(self._set_overrides))
        self._fits = Lazy(FittedLines)
        self._expert = Fold("Expert: parameters", self._fits, self._override, self._boxes.native)
        self._expert.title.toggled.connect(self.refresh)
        draw_disc = "Drag across the optic disc, from its left edge to its right."
        draw_calibre = "Drag across the widest vessel, in up to three places. Hold Space to pan."
        self._draw_disc = bench.tool("Draw disc diameter", self._lines.draw_disc, draw_disc)
        self.assemble(
            self._accept,
            column(
                self._disc,
                row(
                    self._draw_disc,
                    bench.button(
                        "Clear disc", lambda: self._set(self._measured().with_disc_line(None))
                    ),
                ),
                self._calibre,
                row(
                    bench.tool("Draw vessel calibre", self._lines.draw_calibre, draw_calibre),
                    bench.button(
                        "Clear calibre", lambda: self._set(self._measured().with_calibre_lines(()))
                    ),
                ),
                row(
                    bench.tool("Move lines", self._lines.move, "Drag a line, or one of its ends."),
                    self._snap,
                    bench.button("Propose again", self._propose),
                ),
                self._eye,
                row(
                    bench.tool("Place fovea", self._fovea.place, "Click the centre of the macula."),
                    bench.button(
                        "Clear fovea", lambda: self._set(self._measured().with_fovea(None))
                    ),
                ),
            ),
            self._profile,
            self._estimates,
            keep,
            self._expert,
        )
        self.session.opened.connect(self._profile.hide)

    @property
    def done(self) -> bool:
        """Once a person has settled the disc, or gone on with the one that was proposed."""
        if (case := self.session.case) is None:
            return False
        settled = case.record.measurements.disc_source not in ("proposed", "estimated")
        return settled or case.segmented is not None

    def refresh(self) -> None:
        """Show the lines, their sources and the parameters."""
        if (case := self.session.case) is None:
            self.advice.setText("Open a photograph first.")
            return
        self._lines.refresh()
        self._fovea.refresh()
        measured, overrides = case.record.measurements, case.record.overrides
        proposed = "proposed" in (measured.disc_source, measured.calibre_source)
        if measured.disc is None:
            self.advice.setText("No disc is marked. Draw it if you can see it, then press Segment.")
        elif proposed:
            self.advice.setText("Check the blue lines. Accept them, or redraw any that are wrong.")
        else:
            self.advice.setText("The measurements are set. Press Segment.")
        disc_source, calibre_source = (
            SOURCES.get(s, s) for s in (measured.disc_source, measured.calibre_source)
        )
        self._disc.setText(f"Disc diameter: {measured.disc_diameter:.0f} px, {disc_source}")
        if measured.unsnapped_lines:
            calibre_source = f"snapped from {fmean(map(length, measured.unsnapped_lines)):.1f}"
        each = ", ".join(f"{length(line):.1f}" for line in measured.calibre_lines)
        self._calibre.setText(
            f"Calibre: {measured.calibre:.1f} px, {calibre_source}" + f" ({each})" * bool(each)
        )
        marked = "marked by the cross" if measured.fovea else "not in view"
        self._eye.setText(f"Fovea: {marked}" + f"; {case.eye} eye" * bool(case.eye))
        self._snap.setText("As drawn" if measured.unsnapped_lines else "Snap to edges")
        used = overrides or estimate(self.session.next_models, measured)
        values = (f"{Parameters.model_fields[name].title} {value:.1f}" for name, value in used)
        self._estimates.setText("Parameters: " + ", ".join(values))
        self._override.setChecked(overrides is not None)
        self._boxes.enabled = overrides is not None
        with self._boxes.changed.blocked():
            self._boxes.update(dict(used))
        if self._expert.title.isChecked():
            self._fits.chart().show_fits(self.session.next_models.estimators, measured, used)

    def redraw_disc(self) -> None:
        """Open this step with the disc's tool in hand."""
        self.enter()
        self._draw_disc.click()

    def _measured(self) -> Measurements:
        return self.session.require().record.measurements

    def _set(self, measured: Measurements) -> None:
        if measured != self._measured():
            self.session.commit(self.session.require().edited(measurements=measured))

    def _accept_lines(self) -> None:
        self._set(self._measured().accepted())
        self.enter()

    def _propose(self) -> None:
        models = self.session.models
        self.session.compute(
            lambda case, _: propose(case.photograph.pixels, case.fov, models),
            lambda _, measured: self._set(measured),
            label="Measuring",
        )

    def _toggle_snap(self) -> None:
        measured = self._measured()
        if measured.unsnapped_lines:
            self._profile.hide()
            self._set(measured.with_calibre_lines(measured.unsnapped_lines))
            return
        if not measured.calibre_lines:
            raise VesselError("Draw a calibre line first.")
        optics, drawn = self.session.findings.optics, measured.calibre_lines
        snap = partial(measure_calibre, optics=optics, disc_diameter=measured.disc_diameter)

        def done(_: object, calibres: list[Calibre]) -> None:
            if self._measured().calibre_lines == drawn:
                self._profile.chart().show_calibre(calibres[-1])
                edges = tuple(calibre.edges for calibre in calibres)
                self._set(self._measured().with_calibre_lines(edges, drawn))

        self.session.compute(
            lambda case, _: [snap(case.photograph.pixels, *line) for line in drawn], done
        )

    def _set_overrides(self) -> None:
        case, by_hand = self.session.require(), self._override.isChecked()
        self.session.commit(
            case.edited(overrides=Parameters(**self._boxes.asdict()) if by_hand else None)
        )
